package mumt;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** mumt's Java worker: loads methods and answers batches of calls. See docs/workers.md. */
final class Worker {
  /** A function that declares no parameters keeps all of its overloads, and chooses at each call. */
  private record Target(List<Method> methods, Type[] types, Object instance, List<?> fixed, List<?> rejects) {}

  private static final class LoadError extends Exception {
    private static final long serialVersionUID = 1;
    final transient Map<String, Object> reply = new HashMap<>();

    LoadError(String message, String key, Object detail) {
      reply.putAll(Map.of("error", message, key, detail));
    }
  }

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
    Confinement.isLoading = !request.get("op").equals("call");
    if (request.get("op").equals("call")) {
      call(targets.get(request.get("id")), (List<?>) request.get("rows"), reply);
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
      String symbol = (String) request.get("symbol");
      int dot = symbol.lastIndexOf('.');
      Class<?> owner = Class.forName(request.get("class") + (dot < 0 ? "" : "$" + symbol.substring(0, dot).replace('.', '$')));
      List<Method> methods = methods(owner, symbol.substring(dot + 1));
      reply.value(request.get("op").equals("load") ? load(request, owner, methods) : signatures(methods), 0);
    } catch (ClassNotFoundException error) {
      String help = "name it with its package, and its jar or folder in `classpath`";
      reply.value(Map.of("error", "there is no class `" + error.getMessage() + "`", "help", help), 0);
    } catch (LoadError error) {
      reply.value(error.reply, 0);
    } catch (ReflectiveOperationException | LinkageError error) {
      Throwable cause = error.getCause() == null || error instanceof NoClassDefFoundError ? error : error.getCause();
      reply.value(Map.of("error", "loading `" + request.get("container") + "` failed: " + cause, "was_blocked", Confinement.wasBlocked), 0);
    }
  }

  private static List<Method> methods(Class<?> owner, String name) throws LoadError {
    Map<String, Method> all = new LinkedHashMap<>();
    for (Method[] some : List.of(owner.getDeclaredMethods(), owner.getMethods())) {
      for (Method it : some) {
        boolean isUsable = !it.isSynthetic() && it.getDeclaringClass() != Object.class && it.trySetAccessible();
        if (isUsable) all.putIfAbsent(it.getName() + Arrays.toString(it.getParameterTypes()), it);
      }
    }
    List<Method> found = all.values().stream()
        .filter(it -> name.equals("*") ? !Modifier.isPrivate(it.getModifiers()) && !it.getName().equals("main") : it.getName().equals(name))
        .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toGenericString))
        .toList();
    if (found.isEmpty() && !name.equals("*")) {
      LoadError error = new LoadError("`" + owner.getName() + "` has no method `" + name + "`", "wanted", name);
      error.reply.put("known", all.values().stream().map(Method::getName).distinct().sorted().toList());
      throw error;
    }
    return found;
  }

  private static int misfit(Method method, List<String> kinds) {
    Type[] types = method.getGenericParameterTypes();
    int total = types.length == kinds.size() ? 0 : Types.UNFIT;
    for (int at = 0; at < Math.min(types.length, kinds.size()); at++) total += Types.misfit(kinds.get(at), types[at]);
    return total;
  }

  private static Method best(List<Method> methods, List<String> kinds) {
    return methods.stream().min(Comparator.comparingInt(it -> misfit(it, kinds))).orElseThrow();
  }

  private Map<String, Object> load(Map<?, ?> request, Class<?> owner, List<Method> methods) throws LoadError, ReflectiveOperationException {
    List<?> fixed = new ArrayList<>(((Map<?, ?>) request.get("fixed")).values());
    if (request.get("params") != null) {
      List<String> kinds = new ArrayList<>(((List<?>) request.get("kinds")).stream().map(String::valueOf).toList());
      fixed.forEach(it -> kinds.add(Types.kindOf(it)));
      Method chosen = best(methods, kinds);
      if (misfit(chosen, kinds) >= Types.UNFIT) {
        String message = "the spec gives (" + String.join(", ", kinds).replace("list:", "list of ") + "), which `" + chosen.getName() + "` cannot take";
        throw new LoadError(message, "help", "it takes " + String.join(" or ", methods.stream().map(Worker::parameters).toList()));
      }
      methods = List.of(chosen);
    }
    if (!instances.containsKey(owner) && methods.stream().anyMatch(it -> !Modifier.isStatic(it.getModifiers()))) {
      try {
        instances.put(owner, Packed.opened(owner.getDeclaredConstructor()).newInstance());
      } catch (NoSuchMethodException error) {
        throw new LoadError("`" + owner.getName() + "` has no constructor without arguments", "help", "call it from a static method");
      }
    }
    targets.put(request.get("id"), new Target(methods, methods.get(0).getGenericParameterTypes(), instances.get(owner), fixed, (List<?>) request.get("rejects")));
    return Map.of();
  }

  private static String parameters(Method method) {
    return "(" + String.join(", ", Arrays.stream(method.getParameterTypes()).map(Class::getSimpleName).toList()) + ")";
  }

  /** Of several overloads, the one for doubles. */
  private static Map<String, Object> signatures(List<Method> methods) {
    Map<String, Object> functions = new LinkedHashMap<>();
    for (Method method : methods) {
      List<?> params = Arrays.stream(method.getParameters()).map(it -> Map.of("name", it.getName(), "type", Types.describe(it.getParameterizedType(), 0))).toList();
      functions.putIfAbsent(method.getName(), Map.of("name", method.getName(), "params", params));
      if (parameters(method).contains("double")) functions.put(method.getName(), Map.of("name", method.getName(), "params", params));
    }
    return Map.of("functions", functions.values());
  }

  private static void call(Target target, List<?> rows, Packed reply) throws ReflectiveOperationException {
    reply.head('l', rows.size(), 4);
    for (Object row : rows) {
      int before = reply.size();
      try {
        reply.value(invoke(target, (List<?>) row), 0);
      } catch (ReflectiveOperationException | RuntimeException | Error error) {
        reply.cut(before);
        reply.head('e', 0, 0);
        reply.value(describe(error instanceof InvocationTargetException ? error.getCause() : error, target.rejects()), 0);
      }
    }
  }

  private static Object invoke(Target target, List<?> row) throws ReflectiveOperationException {
    Object[] args = Arrays.copyOf(row.toArray(), row.size() + target.fixed().size());
    for (int at = row.size(); at < args.length; at++) args[at] = target.fixed().get(at - row.size());
    boolean isChosen = target.methods().size() == 1;
    Method method = isChosen ? target.methods().get(0) : best(target.methods(), Arrays.stream(args).map(Types::kindOf).toList());
    Type[] types = isChosen ? target.types() : method.getGenericParameterTypes();
    for (int at = 0; at < Math.min(args.length, types.length); at++) args[at] = Types.convert(args[at], types[at]);
    Object result = method.invoke(target.instance(), args);
    if (method.getReturnType() != void.class) return result;
    // A method that returns nothing, such as a sort, has its result in what it was given.
    return Arrays.stream(args).filter(it -> it != null && (it.getClass().isArray() || it instanceof Iterable)).findFirst().orElse(null);
  }

  private static Map<String, Object> describe(Throwable error, List<?> rejects) {
    boolean rejected = error instanceof Types.NoSuchChar;
    for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
      rejected |= rejects.contains(kind.getSimpleName()) || rejects.contains(kind.getName());
    }
    if (!rejected && error instanceof AccessDeniedException denied) Confinement.block("use `" + denied.getFile() + "`");
    String message = error.getMessage() == null ? "" : error.getMessage();
    Map<String, Object> reply = new HashMap<>(Map.of("name", error.getClass().getSimpleName(), "rejected", rejected));
    reply.put("message", message.substring(0, Math.min(2000, message.length())));
    for (StackTraceElement frame : rejected ? new StackTraceElement[0] : error.getStackTrace()) {
      if (frame.getModuleName() == null && !frame.getClassName().matches("(mumt|jdk)\\..*")) {
        reply.putIfAbsent("place", frame.getFileName() + ":" + frame.getLineNumber());
      }
    }
    return reply;
  }
}
