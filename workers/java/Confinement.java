package mumt;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.Permission;

/** Java's layer of confinement. The first effect of a call is written down, and ends the process. */
@SuppressWarnings("removal")
final class Confinement extends SecurityManager {
  /** While a class loads an effect is only refused, since the code may be able to do without. */
  static volatile boolean isLoading = true;

  /** Where the kernel's layer holds, that judges what is done to files. */
  private static final boolean HAS_KERNEL = "1".equals(System.getenv("MUMT_KERNEL"));

  private static Path report;

  static void start() {
    report = Path.of(System.getenv("MUMT_EFFECT"));
    try {
      System.setSecurityManager(new Confinement());
    } catch (UnsupportedOperationException error) {
      if (HAS_KERNEL) return;
      System.err.println("Java 24 has no security manager, and this system lacks the kernel's layer of confinement."
          + " Use an older JDK, or set `confine = false`");
      Runtime.getRuntime().halt(1);
    }
  }

  private static void block(String effect) {
    try {
      Files.writeString(isLoading ? Path.of(report + ".refused") : report, effect);
    } catch (IOException error) {
      // What follows is then reported as an error or a crash.
    }
    if (isLoading) throw new SecurityException("it tried to " + effect);
    Runtime.getRuntime().halt(1);
  }

  private static void change(String verb, String file) {
    if (HAS_KERNEL) return;
    try {
      Path path = Path.of(file).toAbsolutePath().normalize();
      if (path.startsWith(report.getParent()) || path.equals(Path.of("/dev/null"))) return;
    } catch (InvalidPathException error) {
      // The attempt counts, though it would have failed.
    }
    block(verb + " `" + file + "`");
  }

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPermission(Permission permission, Object context) {}

  @Override
  public void checkWrite(String file) {
    change("write", file);
  }

  @Override
  public void checkDelete(String file) {
    change("delete", file);
  }

  @Override
  public void checkExec(String program) {
    block("run `" + program + "`");
  }

  @Override
  public void checkConnect(String host, int port) {
    block("use the network");
  }

  @Override
  public void checkListen(int port) {
    block("use the network");
  }
}
