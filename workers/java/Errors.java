package mumt;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes what a call threw. */
final class Errors {
  private static final boolean IS_IN_FOREGROUND = System.getenv("MUMT_FOREGROUND") != null;
  /** What the JVM throws by itself, with no `throw` in the code. */
  private static final List<Class<?>> IMPLICIT = List.of(
      NullPointerException.class, ArrayIndexOutOfBoundsException.class, ClassCastException.class,
      NegativeArraySizeException.class, ArrayStoreException.class, ArithmeticException.class);

  private Errors() {}

  static Map<String, Object> describe(Throwable caught, List<?> rejects) {
    boolean isCodes = caught instanceof InvocationTargetException;
    Throwable error = isCodes ? caught.getCause() : caught;
    List<String> classes = new ArrayList<>();
    if (error instanceof Operations.Lacking) return Map.of("lacks", true, "name", "UnsupportedOperationException", "message", error.getMessage());
    boolean rejected = error instanceof Types.DoesNotFit;
    for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
      rejected |= rejects.contains(kind.getSimpleName()) || rejects.contains(kind.getName());
      if (isCodes) classes.addAll(List.of(kind.getSimpleName(), kind.getName()));
    }
    if (!rejected && IS_IN_FOREGROUND) error.printStackTrace();
    String message = error.getMessage() == null ? "" : error.getMessage();
    Map<String, Object> reply = new HashMap<>(Map.of("name", error.getClass().getSimpleName(), "rejected", rejected, "classes", classes));
    reply.put("message", message.substring(0, Math.min(2000, message.length())));
    StackTraceElement[] frames = rejected ? new StackTraceElement[0] : error.getStackTrace();
    for (StackTraceElement frame : frames) if (isOwn(frame)) reply.putIfAbsent("place", frame.getFileName() + ":" + frame.getLineNumber());
    boolean isThrown = frames.length > 0 && isOwn(frames[0]) && error instanceof Exception && !IMPLICIT.contains(error.getClass());
    reply.put("is_deliberate", isCodes && (rejected || isThrown));
    return reply;
  }

  private static boolean isOwn(StackTraceElement frame) {
    return frame.getModuleName() == null && !frame.getClassName().startsWith("mumt.") && !frame.getClassName().startsWith("jdk.");
  }
}
