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

  static volatile boolean wasBlocked;

  private static Path report;

  static void start() {
    report = Path.of(System.getenv("MUMT_EFFECT"));
    System.setProperty("java.io.tmpdir", report.getParent().toString());
    try {
      System.setSecurityManager(new Confinement());
    } catch (UnsupportedOperationException error) {
      // Java 24 has no such hook, so only the kernel's layer holds.
    }
  }

  static void block(String effect) {
    if (report == null) return;
    wasBlocked = true;
    if (isLoading) throw new SecurityException("it tried to " + effect);
    try {
      Files.writeString(report, effect);
    } catch (IOException error) {
      // The end of the process is then reported as a crash.
    }
    Runtime.getRuntime().halt(1);
  }

  private static void change(String verb, String file) {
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
