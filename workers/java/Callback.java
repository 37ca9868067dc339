package mumt;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** A function that can stand for any functional interface: a lambda, one of the spec's, or else the simple one of this name. */
record Callback(String name, Lambda lambda, Target function) {
  /** The one abstract method of a functional interface; otherwise null. */
  static Method method(Class<?> type) {
    // The likes of Comparable and Closeable have one too, but nobody passes a lambda for them.
    if (!type.isInterface() || type.isSealed() || (Types.isJdk(type) && !type.isAnnotationPresent(FunctionalInterface.class))) return null;
    List<Method> open = Arrays.stream(type.getMethods())
        .filter(it -> Modifier.isAbstract(it.getModifiers()) && !List.of("equals", "hashCode", "toString").contains(it.getName()))
        .toList();
    return open.size() == 1 ? open.get(0) : null;
  }

  /** The names of those that suit a functional interface. */
  static List<String> fitting(Type type) {
    Method method = method(Types.raw(type));
    if (method == null) return List.of();
    Class<?> result = Types.raw(Types.resolve(method.getGenericReturnType(), type));
    List<Class<?>> takes = Arrays.stream(method.getGenericParameterTypes()).<Class<?>>map(it -> Types.raw(Types.resolve(it, type))).toList();
    boolean takesNumbers = takes.stream().allMatch(Callback::holdsNumbers);
    if (takes.size() == 2 && Comparator.class.isAssignableFrom(Types.raw(type))) return List.of("compare");
    if (takes.size() == 2 && takesNumbers && holdsNumbers(result)) return List.of("add");
    if (takes.size() != 1) return List.of();
    if (takesNumbers && result == boolean.class) return List.of("is_positive");
    if (takesNumbers && holdsNumbers(result)) return List.of("identity", "negate", "double");
    return result == void.class || result.isAssignableFrom(takes.get(0)) ? List.of("identity") : List.of();
  }

  private static boolean holdsNumbers(Class<?> type) {
    return Kinds.misfit("int", type) < Kinds.UNFIT;
  }

  String kind() {
    return lambda == null && function == null ? "callback " + name : "callback";
  }

  static int misfit(Object kind, Class<?> type) {
    Method method = method(type);
    if (method == null) return Kinds.UNFIT;
    if (kind.equals("callback")) return 0;
    String name = kind.toString().substring("callback ".length());
    int takes = name.equals("add") || name.equals("compare") ? 2 : 1;
    return method.getParameterCount() < takes ? Kinds.UNFIT : fitting(type).contains(name) ? 0 : 1;
  }

  Object as(Type type) {
    Class<?> raw = Types.raw(type);
    if (misfit(kind(), raw) >= Kinds.UNFIT) throw new ClassCastException("the callback `" + name + "` is not a " + raw.getSimpleName());
    return Proxy.newProxyInstance(raw.getClassLoader(), new Class<?>[] {raw}, (proxy, method, args) -> {
      if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, args);
      if (method.getDeclaringClass() != Object.class) return answer(args, Types.resolve(method.getGenericReturnType(), type));
      return switch (method.getName()) {
        case "equals" -> args[0] != null && args[0].getClass() == proxy.getClass() && args[0].toString().equals(name);
        case "hashCode" -> name.hashCode();
        default -> name;
      };
    });
  }

  private Object answer(Object[] args, Type type) throws ReflectiveOperationException {
    Class<?> raw = Types.raw(type);
    if (lambda != null || function != null) {
      List<Object> given = Arrays.stream(args == null ? new Object[0] : args).map(Recipes::plain).toList();
      Object result = lambda != null ? lambda.apply(given) : Recipes.plain(function.call(given));
      return raw == void.class ? null : converted(result, args, type);
    }
    if (raw == void.class) return null;
    if (name.equals("identity") && raw.isInstance(args[0])) return args[0];
    Object first = Recipes.plain(args[0]);
    Object result = switch (name) {
      case "identity" -> first;
      case "negate" -> first instanceof Double x ? (Object) (-x) : like(first, first, exact(first).negate());
      case "double" -> sum(first, first);
      case "add" -> sum(first, Recipes.plain(args[1]));
      case "is_positive" -> first instanceof Double x ? x > 0 : exact(first).signum() > 0;
      default -> (long) Integer.signum(compare(args[0], args[1]));
    };
    return converted(result, args, type);
  }

  private Object converted(Object result, Object[] args, Type type) throws ReflectiveOperationException {
    Class<?> raw = Types.raw(type);
    // Where erasure hides the type, the caller most likely expects the one that it passed.
    boolean isErased = !raw.isPrimitive() && args != null && args[0] instanceof Number && raw.isInstance(args[0]) && result instanceof Number && !name.equals("compare");
    return Types.convert(result, isErased ? args[0].getClass() : type);
  }

  private Object sum(Object a, Object b) {
    if (a instanceof String x && b instanceof String y) return x + y;
    if ((a instanceof Double || b instanceof Double) && a instanceof Number x && b instanceof Number y) return x.doubleValue() + y.doubleValue();
    return like(a, b, exact(a).add(exact(b)));
  }

  private static Object like(Object a, Object b, BigDecimal result) {
    return a instanceof BigDecimal || b instanceof BigDecimal ? result : result.toBigInteger();
  }

  private BigDecimal exact(Object value) {
    if (value instanceof Long || value instanceof BigInteger || value instanceof BigDecimal) return new BigDecimal(value.toString());
    throw new ClassCastException("the callback `" + name + "` takes numbers, but was given " + Kinds.name(Kinds.of(value)));
  }

  @SuppressWarnings("unchecked")
  static int compare(Object a, Object b) {
    if (a instanceof Number x && b instanceof Number y && a.getClass() != b.getClass()) return Double.compare(x.doubleValue(), y.doubleValue());
    return ((Comparable<Object>) a).compareTo(b);
  }
}
