package mumt;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** mumt's Java worker: loads methods and answers batches of calls. See docs/workers.md. */
final class Worker {
  private final Map<Object, Target> targets = new HashMap<>();
  private final Map<Class<?>, Object> instances = new HashMap<>();

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    try (InputStream requests = new BufferedInputStream(new FileInputStream("/dev/fd/3"));
        OutputStream replies = new FileOutputStream("/dev/fd/4")) {
      if (Boolean.getBoolean("mumt.confine")) Confinement.start();
      Worker worker = new Worker();
      for (byte[] header; (header = requests.readNBytes(5)).length == 5; ) {
        Map<?, ?> request = (Map<?, ?>) Packed.read(littleEndian(requests.readNBytes(littleEndian(header).getInt())));
        Packed reply = new Packed();
        worker.answer(request, reply);
        replies.write(littleEndian(new byte[5 + reply.size()]).putInt(reply.size()).put((byte) 'P').put(reply.toByteArray()).array());
      }
    }
    // The code under test may have started threads.
    Runtime.getRuntime().halt(0);
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void answer(Map<?, ?> request, Packed reply) throws ReflectiveOperationException {
    Confinement.isLoading = !request.get("op").equals("call") && !request.get("op").equals("do");
    if (!Confinement.isLoading) {
      call(request, reply);
      return;
    }
    if (request.get("op").equals("vary") || request.get("op").equals("hits")) {
      if (request.get("switch") instanceof Long mutant) {
        Probe.mutant = mutant.intValue();
        instances.clear();
      }
      reply.value(Map.of("hits", Probe.HITS.stream()), 0);
      Probe.HITS.clear();
      return;
    }
    try {
      Symbol symbol = Symbol.find(Class.forName((String) request.get("class")), (String) request.get("symbol"));
      if (request.get("op").equals("load")) {
        targets.put(request.get("id"), new Target(request, symbol, instances));
        reply.value(symbol.isClass() ? Map.of("is_class", true) : Map.of(), 0);
      } else {
        reply.value(Signatures.of(symbol, (String) request.get("container")), 0);
      }
    } catch (ClassNotFoundException error) {
      String help = "name it with its package, and its jar or folder in `classpath`";
      reply.value(Map.of("error", "there is no class `" + error.getMessage() + "`", "help", help), 0);
    } catch (LoadError error) {
      reply.value(error.reply, 0);
    } catch (ReflectiveOperationException | LinkageError error) {
      Throwable cause = error.getCause() == null || error instanceof NoClassDefFoundError ? error : error.getCause();
      reply.value(Map.of("error", "loading `" + request.get("container") + "` failed: " + cause), 0);
    }
  }

  private void call(Map<?, ?> request, Packed reply) throws ReflectiveOperationException {
    Target target = targets.get(request.get("id"));
    List<?> rows = (List<?>) request.get("rows");
    boolean isRecipe = request.get("op").equals("do");
    Recipes recipes = isRecipe || Boolean.TRUE.equals(request.get("recipes")) ? new Recipes(targets) : null;
    Packed.Form form = target.givesObjects ? Packed.Form.OBJECTS : Packed.Form.VIEWS;
    reply.head('l', rows.size(), 4);
    for (Object item : rows) {
      List<?> row = (List<?>) item;
      int before = reply.size();
      try {
        Object result = isRecipe ? recipes.result(row.get(0)) : target.call(recipes == null ? row : recipes.arguments(row));
        reply.value(result, form, 0);
      } catch (ReflectiveOperationException | RuntimeException | Error error) {
        reply.cut(before);
        reply.head('e', 0, 0);
        reply.value(describe(error, target.rejects), 0);
      }
    }
  }

  private static final boolean IS_IN_FOREGROUND = System.getenv("MUMT_FOREGROUND") != null;

  private static Map<String, Object> describe(Throwable caught, List<?> rejects) {
    boolean isCodes = caught instanceof InvocationTargetException;
    Throwable error = isCodes ? caught.getCause() : caught;
    List<String> classes = new java.util.ArrayList<>();
    if (error instanceof Operations.Lacking) return Map.of("lacks", true, "name", "UnsupportedOperationException", "message", error.getMessage());
    boolean rejected = error instanceof Types.DoesNotFit;
    for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
      rejected |= rejects.contains(kind.getSimpleName()) || rejects.contains(kind.getName());
      if (isCodes) classes.addAll(List.of(kind.getSimpleName(), kind.getName()));
    }
    if (!rejected && IS_IN_FOREGROUND) error.printStackTrace();
    String message = error.getMessage() == null ? "" : error.getMessage();
    Map<String, Object> reply = new HashMap<>(Map.of("name", error.getClass().getSimpleName(), "rejected", rejected));
    reply.put("classes", classes);
    reply.put("message", message.substring(0, Math.min(2000, message.length())));
    for (StackTraceElement frame : rejected ? new StackTraceElement[0] : error.getStackTrace()) {
      if (frame.getModuleName() == null && !frame.getClassName().matches("(mumt|jdk)\\..*")) {
        reply.putIfAbsent("place", frame.getFileName() + ":" + frame.getLineNumber());
      }
    }
    return reply;
  }
}
