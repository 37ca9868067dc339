package mumt;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** What the methods, attributes, operators and built-ins of a relation mean for a Java object. */
final class Operations {
  /** The object has no such operation. */
  static final class Lacking extends RuntimeException {
    private static final long serialVersionUID = 1;

    Lacking(Object value, String operation) {
      super((Instances.isObject(value) ? Instances.className(value) : "a plain value") + " has no `" + operation + "`", null, false, false);
    }
  }

  /** For a name and the kinds of the receiver and the arguments, the best overload, or null. */
  private static final Map<List<Object>, Overload> CHOSEN = new HashMap<>();
  private static final Map<List<Object>, List<Method>> OFFERED = new HashMap<>();

  private Operations() {}

  private static List<Method> offered(Object receiver, String name) {
    if (receiver == null || receiver instanceof Times.Written) return List.of();
    List<Object> key = List.of(receiver.getClass(), name);
    if (!OFFERED.containsKey(key)) {
      List<Method> methods = new ArrayList<>();
      for (Method it : Members.named(receiver.getClass(), name)) if (!Modifier.isPrivate(it.getModifiers())) methods.add(it);
      OFFERED.put(key, methods);
    }
    return OFFERED.get(key);
  }

  /** `args` starts with the receiver. Null if no overload takes them. */
  private static Overload find(String name, List<?> args) {
    if (args.get(0) == null) return null;
    List<Object> kinds = Overload.kindsOf(args);
    List<Object> key = List.of(name, kinds);
    Overload known = CHOSEN.get(key);
    if (known != null || CHOSEN.containsKey(key)) return known;
    List<Overload> ways = new ArrayList<>();
    for (Method it : offered(args.get(0), name)) ways.addAll(Overload.of(it, args.get(0).getClass(), args.size(), true));
    List<Overload> best = Overload.best(ways, kinds);
    CHOSEN.put(key, best.isEmpty() ? null : best.get(0));
    return CHOSEN.get(key);
  }

  /** The result of the first of these methods that takes the arguments. */
  private static Object firstOf(List<String> names, String operation, Object... args) throws ReflectiveOperationException {
    for (String name : Instances.isObject(args[0]) || args[0] instanceof Enum ? names : List.<String>of()) {
      Overload way = find(name, Arrays.asList(args));
      if (way != null && ((Method) way.code()).getReturnType() != void.class) return way.invoke(null, way.convert(Arrays.asList(args)));
    }
    throw new Lacking(args[0], operation);
  }

  static List<?> onObject(String name, List<?> args) {
    if (!Instances.isObject(args.get(0))) throw new Lacking(args.get(0), name);
    return args;
  }

  static boolean lacksMethod(String step, List<?> args, String name) {
    return !step.equals("call") && offered(args.get(0), name).isEmpty();
  }

  static Object method(String name, List<?> args) throws ReflectiveOperationException {
    Overload way = find(name, args);
    if (way != null) return way.invoke(null, way.convert(args));
    List<Method> methods = offered(args.get(0), name);
    if (methods.isEmpty()) throw new Lacking(args.get(0), name);
    // Not an IllegalArgumentException, which `rejects` often names: that would hide a mistake in the spec.
    throw new ClassCastException(Overload.refusal(Overload.kindsOf(args.subList(1, args.size())), name) + "; " + Overload.choices(methods));
  }

  static Object attribute(String name, Object value) throws ReflectiveOperationException {
    if (!(Instances.isObject(value) || value instanceof Enum) || name.isEmpty()) throw new Lacking(value, name);
    AccessibleObject shown = Instances.shown(value.getClass()).get(name);
    if (shown != null) return Instances.read(shown, value);
    for (Field field : Members.fields(value.getClass())) if (field.getName().equals(name)) return field.get(value);
    for (Field field : value.getClass().getFields()) if (field.getName().equals(name) && field.trySetAccessible()) return field.get(value);
    String capital = Character.toUpperCase(name.charAt(0)) + name.substring(1);
    return firstOf(List.of(name, "get" + capital, "is" + capital), name, value);
  }

  static Object operator(String name, Object left, Object right) throws ReflectiveOperationException {
    return switch (name) {
      case "==" -> areEqual(left, right);
      case "<" -> compare(name, left, right) < 0;
      case "<=" -> compare(name, left, right) <= 0;
      case ">" -> compare(name, left, right) > 0;
      case ">=" -> compare(name, left, right) >= 0;
      case "in" -> firstOf(right instanceof Map ? List.of("containsKey") : List.of("contains", "containsKey"), name, right, left);
      case "[]" -> item(left, right);
      default -> throw new Lacking(Instances.isObject(left) ? left : right, name);
    };
  }

  private static boolean areEqual(Object left, Object right) throws NoSuchMethodException {
    // Java's `equals` is false for any other type, so `half == 0.5` is left to its content.
    if (Instances.isObject(left) && Instances.isObject(right)) {
      if (Instances.overrides(left, "equals")) return left.equals(right);
      if (Instances.overrides(right, "equals")) return right.equals(left);
    }
    throw new Lacking(Instances.isObject(left) ? left : right, "==");
  }

  private static int compare(String name, Object left, Object right) throws ReflectiveOperationException {
    if (left instanceof Enum<?> a && right instanceof Enum<?> b && a.getDeclaringClass() == b.getDeclaringClass()) return a.ordinal() - b.ordinal();
    Overload way = left instanceof Comparable && Instances.isObject(left) && Instances.isObject(right) ? find("compareTo", List.of(left, right)) : null;
    if (way == null || !Types.raw(way.types()[1]).isInstance(right)) throw new Lacking(Instances.isObject(left) ? left : right, name);
    return (Integer) way.invoke(null, new Object[] {left, right});
  }

  private static Object item(Object whole, Object key) throws ReflectiveOperationException {
    if (!(whole instanceof Iterable && Instances.isObject(whole) && key instanceof Long at && at < 0)) return firstOf(List.of("get"), "[]", whole, key);
    // In a relation a negative place counts from the end.
    List<Object> items = Containers.items(whole);
    if (at < -items.size()) throw new Lacking(whole, "[]");
    return items.get(items.size() + at.intValue());
  }

  static Object builtin(String name, Object value) throws ReflectiveOperationException {
    Object result = !Instances.isObject(value) ? null : switch (name) {
      case "len" -> length(value);
      case "str", "repr" -> Instances.overrides(value, "toString") ? value.toString() : null;
      case "hash" -> Instances.overrides(value, "hashCode") ? value.hashCode() : null;
      case "fields" -> Instances.shownFields(value);
      case "methods" -> Members.plainMethods(value.getClass());
      case "list", "reversed" -> items(value);
      default -> null;
    };
    if (result == null) throw new Lacking(value, name);
    if (name.equals("reversed")) Collections.reverse((List<?>) result);
    return result;
  }

  private static Object length(Object value) throws ReflectiveOperationException {
    Object length = firstOf(List.of("size", "length"), "len", value);
    // The length of a vector is not a count.
    return length instanceof Integer || length instanceof Long ? length : null;
  }

  private static List<Object> items(Object value) {
    if (value instanceof Iterable<?> items) return Containers.drain(items.iterator());
    if (value instanceof Map<?, ?> map) return Containers.drain(map.keySet().iterator());
    return value instanceof Iterator<?> items ? Containers.drain(items) : null;
  }
}
