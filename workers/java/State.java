package mumt;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.BaseStream;

/** All that `==` compares of an object whose class has no `equals`, as plain values. */
final class State {
  /** The levels after which the rest is packed into bytes, since mumt limits nesting and a linked list does not. */
  private static final int LEVELS = 12;
  /** The most parts to visit while shared ones are written out in full, which a graph makes exponential. */
  private static final int MOST_UNFOLDED = 20_000;

  /** A number for each part that is being visited; if `numbersShared`, for each that ever was. */
  private final Map<Object, Integer> numbers = new IdentityHashMap<>();
  private final boolean numbersShared;
  private int visits;
  private boolean holdsOwnEquals;

  private State(boolean numbersShared) {
    this.numbersShared = numbersShared;
  }

  /** Null if only its own `equals` can compare it. */
  static Object of(Object value) throws ReflectiveOperationException {
    if (hasOwnEquals(value)) return null;
    State walk = new State(false);
    Object state = walk.visit(value, 1);
    if (walk.visits > MOST_UNFOLDED) {
      walk = new State(true);
      state = walk.visit(value, 1);
    }
    // A record's generated `equals` asks its components, and theirs may ignore a field.
    return walk.holdsOwnEquals && value instanceof Record ? null : state;
  }

  private static boolean hasOwnEquals(Object value) throws NoSuchMethodException {
    if (!(value instanceof Record)) return Instances.overrides(value, "equals");
    // The compiler makes the one that it generates final.
    return !Modifier.isFinal(value.getClass().getMethod("equals", Object.class).getModifiers());
  }

  private Object visit(Object value, int depth) throws ReflectiveOperationException {
    if (Instances.isScalar(value)) return value;
    if (numbers.containsKey(value)) return Map.of("same as", numbers.get(value));
    if (!numbersShared && ++visits > MOST_UNFOLDED) return null;
    numbers.put(value, numbers.size());
    Object state = Instances.isObject(value) ? object(value, depth + 1) : contents(value, depth + 1);
    if (!numbersShared) numbers.remove(value);
    if (depth % LEVELS != 0) return state;
    Packed packed = new Packed();
    packed.value(state, 0);
    return packed.toByteArray();
  }

  private Object contents(Object value, int depth) throws ReflectiveOperationException {
    if (Containers.isOptional(value)) return visit(Containers.content(value), depth);
    // To read a stream would use it up.
    if (value instanceof BaseStream) return "stream";
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : map.entrySet()) entries.put(visit(it.getKey(), depth), visit(it.getValue(), depth));
      return entries;
    }
    Collection<Object> items = value instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
    for (Object item : Containers.items(value)) items.add(visit(item, depth));
    return items;
  }

  private Object object(Object value, int depth) throws ReflectiveOperationException {
    Class<?> type = value.getClass();
    holdsOwnEquals |= hasOwnEquals(value);
    Map<String, Object> state = new LinkedHashMap<>();
    // `super` cannot be a field's name. The name of a lambda's or a proxy's class differs from run to run.
    state.put("__class__", type.isHidden() || Proxy.isProxyClass(type) ? type.getInterfaces()[0].getName() : type.getName());
    for (Field field : Members.fields(type)) {
      String name = state.containsKey(field.getName()) ? field.getDeclaringClass().getName() + "." + field.getName() : field.getName();
      state.put(name, visit(field.get(value), depth));
    }
    Class<?> closed = type;
    while (!Types.isJdk(closed)) closed = closed.getSuperclass();
    if (closed != Object.class && closed != Record.class && closed != Number.class) state.put("super", closedPart(value, closed, depth));
    return state;
  }

  /** The JDK's fields cannot be read, so this is what its methods tell. */
  private Object closedPart(Object value, Class<?> closed, int depth) throws ReflectiveOperationException {
    if (value instanceof Collection || value instanceof Map) return contents(value, depth);
    if (value instanceof AtomicReference<?> reference) return visit(reference.get(), depth);
    String text = Instances.text(value);
    if (text != null) return text;
    Map<String, Object> values = new TreeMap<>();
    for (Method method : closed.getMethods()) {
      String name = method.getName();
      boolean isGetter = (name.startsWith("get") || name.startsWith("is")) && !name.startsWith("getAnd") && method.getParameterCount() == 0;
      boolean isSimple = method.getReturnType().isPrimitive() || method.getReturnType() == String.class || method.getReturnType().isEnum();
      if (!isGetter || !isSimple || Members.isStatic(method) || !method.trySetAccessible()) continue;
      try {
        values.put(name, method.invoke(value));
      } catch (InvocationTargetException error) {
        values.put(name, error.getCause().getClass().getName());
      }
    }
    return values;
  }
}
