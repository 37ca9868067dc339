package mumt;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Executable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** mumt's Java worker: loads methods and answers batches of calls. See workers/README.md. */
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
      if (Boolean.TRUE.equals(request.get("covers"))) cover(request, reply);
      else call(request, reply, () -> {});
      return;
    }
    if (request.get("op").equals("renew")) {
      targets.clear();
      instances.clear();
      reply.value(Map.of("restart", !Classes.renew()), 0);
      return;
    }
    if (List.of("vary", "hits", "files").contains(request.get("op"))) {
      if (request.get("switch") instanceof Long mutant) {
        Probe.mutant = mutant.intValue();
        instances.clear();
      }
      reply.value(Map.of("hits", Probe.HITS.stream()), 0);
      Probe.HITS.clear();
      return;
    }
    try {
      Symbol symbol = Symbol.find(Classes.named((String) request.get("class")), (String) request.get("symbol"));
      if (request.get("op").equals("load")) {
        targets.put(request.get("id"), new Target(request, symbol, instances));
        String source = Classes.sourceOf(targets.get(request.get("id")).candidates().get(0).getDeclaringClass());
        reply.value(Map.of("is_class", symbol.isClass(), "sources", source == null ? List.of() : List.of(source)), 0);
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

  private void cover(Map<?, ?> request, Packed reply) throws ReflectiveOperationException {
    List<? extends Executable> code = targets.get(request.get("id")).candidates();
    Class<?> home = code.get(0).getDeclaringClass();
    Set<String> own = Coverage.namesOf(code.stream().filter(it -> it.getDeclaringClass() == home).toList());
    List<List<Integer>> reached = new ArrayList<>();
    Packed outcomes = new Packed();
    if (Boolean.TRUE.equals(request.get("fresh"))) Coverage.forget();
    call(request, outcomes, () -> reached.add(Coverage.newFeatures(own)));
    reply.value(Coverage.report(reached, own, Classes.sourceOf(home)), 0);
    reply.writeBytes(outcomes.toByteArray());
  }

  private void call(Map<?, ?> request, Packed reply, Runnable afterEach) throws ReflectiveOperationException {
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
        reply.value(Errors.describe(error, target.rejects), 0);
      }
      afterEach.run();
    }
  }
}
