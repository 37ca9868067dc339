package mumt;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads the class path apart from the worker, so that another loader can start afresh. It adds marks where they are wanted. */
final class Loader extends URLClassLoader {
  private static final boolean COVERS = Boolean.getBoolean("mumt.covers");

  Loader() {
    super(classPath(), getPlatformClassLoader());
  }

  private static URL[] classPath() {
    String[] entries = System.getProperty("java.class.path").split(File.pathSeparator);
    URL[] urls = new URL[entries.length];
    try {
      for (int at = 0; at < urls.length; at++) urls[at] = new File(entries[at]).toURI().toURL();
    } catch (MalformedURLException error) {
      throw new UncheckedIOException(error);
    }
    return urls;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (name.equals(Probe.class.getName())) return Probe.class;
    URL file = COVERS ? findResource(name.replace('.', '/') + ".class") : null;
    if (file == null) return super.findClass(name);
    try (InputStream in = file.openStream()) {
      byte[] marked = Marker.mark(name, in.readAllBytes());
      return defineClass(name, marked, 0, marked.length);
    } catch (IOException error) {
      throw new ClassNotFoundException(name, error);
    }
  }
}
