package mumt;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;

/** Finds the classes under test, and their sources. */
final class Classes {
  /** What earlier loaders have loaded stays in memory. */
  private static final int MOST_RENEWALS = 40;
  private static final List<Object> FIRST_SETTINGS = settings();

  private static ClassLoader loader = new Loader();
  private static int renewals;

  private Classes() {}

  static Class<?> named(String name) throws ClassNotFoundException {
    Thread.currentThread().setContextClassLoader(loader);
    return Class.forName(name, true, loader);
  }

  /** From now on all classes are loaded anew. False if the code has left something behind that would outlast that. */
  static boolean renew() {
    loader = new Loader();
    Coverage.clear();
    return ++renewals <= MOST_RENEWALS && settings().equals(FIRST_SETTINGS);
  }

  /** What the JDK keeps for the whole process. */
  private static List<Object> settings() {
    // This sets a property, so it comes first.
    String zone = TimeZone.getDefault().getID();
    return List.of(zone, Locale.getDefault(), Locale.getDefault(Locale.Category.FORMAT), new HashMap<>(System.getProperties()), System.in, System.out, System.err, Thread.activeCount());
  }

  static Class<?> outermost(Class<?> type) {
    return type.getEnclosingClass() == null ? type : outermost(type.getEnclosingClass());
  }

  /** Null if it is in none of the folders that mumt compiles from. */
  static String sourceOf(Class<?> type) {
    for (String root : System.getProperty("mumt.sources", "").split(File.pathSeparator)) {
      Path file = Path.of(root, outermost(type).getName().replace('.', '/') + ".java");
      if (!root.isEmpty() && Files.isRegularFile(file)) return file.toString();
    }
    return null;
  }

  /** `Outer.Inner`, with no package. */
  static String shortName(Class<?> type) {
    return type.getDeclaringClass() == null ? type.getSimpleName() : shortName(type.getDeclaringClass()) + "." + type.getSimpleName();
  }
}
