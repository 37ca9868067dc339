package mumt;
import java.io.*;
import java.lang.ref.Reference;
import java.lang.reflect.*;
import java.math.*;
import java.nio.file.Path;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.*;
import java.util.stream.BaseStream;
/** What the tests from `mumt failures --emit junit` may call. A test file gets only those that it needs. */
class Helpers {

  static Class<?> type(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException error) {
      throw new AssertionError(name + " is not on the class path", error);
    }
  }

  /** A method of an object, or of a class; `new` is the constructor. Overloads that lose nothing come first. */
  static Object invoke(Object owner, String name, Object[] args) {
    Class<?> kind = owner instanceof Class<?> given ? given : owner.getClass();
    List<Executable> members = new ArrayList<>(Arrays.asList(name.equals("new") ? kind.getDeclaredConstructors() : kind.getMethods()));
    if (!name.equals("new")) members.addAll(Arrays.asList(kind.getDeclaredMethods()));
    members.removeIf(it -> it.getParameterCount() != args.length || it instanceof Method && !it.getName().equals(name));
    members.sort(Comparator.comparing(it -> Arrays.stream(it.getParameterTypes()).mapToInt(type -> type == float.class ? 3 : type == double.class ? 2 : type == int.class ? 0 : 1).sum()));
    for (Executable member : members) {
      try {
        Object[] converted = new Object[args.length];
        for (int place = 0; place < args.length; place++) converted[place] = convert(args[place], member.getGenericParameterTypes()[place]);
        if (!member.trySetAccessible()) continue;
        if (member instanceof Constructor<?> constructor) return constructor.newInstance(converted);
        boolean needsInstance = owner == kind && !Modifier.isStatic(member.getModifiers());
        return ((Method) member).invoke(needsInstance ? invoke(kind, "new", new Object[0]) : owner, converted);
      } catch (InvocationTargetException error) {
        return rethrow(error.getCause());
      } catch (ReflectiveOperationException | ClassCastException | ArithmeticException | IllegalArgumentException unfit) {
        continue;
      }
    }
    throw new AssertionError(kind.getName() + " has no " + name + " that takes " + Arrays.toString(args));
  }

  /** Also a checked exception, which a lambda could not declare. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> Object rethrow(Throwable error) throws T {
    throw (T) error;
  }

  static Object convert(Object value, Type wanted) throws ReflectiveOperationException {
    Type bare = wanted instanceof ParameterizedType generic ? generic.getRawType() : wanted;
    if (value == null || !(bare instanceof Class<?> kind)) return value;
    Type[] parts = wanted instanceof ParameterizedType generic ? generic.getActualTypeArguments() : new Type[] {Object.class, Object.class};
    if (value instanceof Number number) {
      if (kind == double.class || kind == Double.class) return number.doubleValue();
      if (kind == float.class || kind == Float.class) return number.floatValue();
      if (kind == long.class || kind == Long.class) return new BigInteger(number.toString()).longValueExact();
      if (kind == int.class || kind == Integer.class) return new BigInteger(number.toString()).intValueExact();
      if (kind == short.class || kind == Short.class) return new BigInteger(number.toString()).shortValueExact();
      if (kind == byte.class || kind == Byte.class) return new BigInteger(number.toString()).byteValueExact();
      if (kind == BigInteger.class) return new BigInteger(number.toString());
      if (kind == BigDecimal.class) return new BigDecimal(number.toString());
    }
    if (value instanceof Function && kind.isInterface()) {
      InvocationHandler handler = (proxy, method, args) -> method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, args)
          : convert(Function.class.getMethod("apply", Object.class).invoke(value, args != null && args.length == 1 ? args[0] : args), method.getReturnType());
      return Proxy.newProxyInstance(kind.getClassLoader(), new Class<?>[] {kind}, handler);
    }
    if (value instanceof String text && kind.isEnum()) return kind.getField(text).get(null);
    if (value instanceof String text && text.length() == 1 && (kind == char.class || kind == Character.class)) return text.charAt(0);
    if (value instanceof Collection<?> items && kind.isArray()) {
      Object array = Array.newInstance(kind.getComponentType(), items.size());
      int place = 0;
      for (Object item : items) Array.set(array, place++, convert(item, kind.getComponentType()));
      return array;
    }
    if (value instanceof Collection<?> items && Iterable.class.isAssignableFrom(kind) && kind.getName().startsWith("java.")) {
      Collection<Object> converted = Set.class.isAssignableFrom(kind) ? new LinkedHashSet<>() : new ArrayList<>();
      for (Object item : items) converted.add(convert(item, parts[0]));
      return converted;
    }
    if (value instanceof Map<?, ?> fields && kind.isRecord()) {
      return invoke(kind, "new", Arrays.stream(kind.getRecordComponents()).map(it -> fields.get(it.getName())).toArray());
    }
    if (value instanceof Map<?, ?> fields && kind == Map.class) {
      Map<Object, Object> converted = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : fields.entrySet()) converted.put(convert(it.getKey(), parts[0]), convert(it.getValue(), parts[1]));
      return converted;
    }
    return value;
  }

  static List<Object> listOf(Object[] items) {
    return new ArrayList<>(Arrays.asList(items));
  }

  static Map<Object, Object> mapOf(Object... keysAndValues) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int place = 0; place < keysAndValues.length; place += 2) map.put(keysAndValues[place], keysAndValues[place + 1]);
    return map;
  }

  static List<Object> list(Object value) {
    List<Object> items = new ArrayList<>();
    if (value instanceof String text) text.codePoints().forEach(point -> items.add(Character.toString(point)));
    else if (value instanceof Map<?, ?> map) items.addAll(map.keySet());
    else if (value instanceof Iterable<?> all) all.forEach(items::add);
    else for (int place = 0; place < Array.getLength(value); place++) items.add(Array.get(value, place));
    return items;
  }

  /** The fields of an object, private ones too. */
  static Map<String, Object> fieldsOf(Object value) {
    return new Parts(value).stored;
  }

  /** With no difference in what can be read, and some state that cannot, the test is aborted. */
  static boolean judged(Object left, Object right, boolean isApproximate, Predicate<Comparison.Pair> agree) {
    Comparison comparison = new Comparison(isApproximate, null);
    boolean areAlike = comparison.areAlike(given(left, right), given(right, left)) && comparison.numbers.stream().allMatch(agree);
    if (areAlike && comparison.unread != null) invoke(type("org.junit.jupiter.api.Assumptions"), "assumeTrue", new Object[] {false});
    return areAlike;
  }

  /** A map beside a record stands for one, as it does in a call. */
  static Object given(Object value, Object other) {
    try {
      return value instanceof Map && other instanceof Record ? convert(value, other.getClass()) : value;
    } catch (ReflectiveOperationException | AssertionError unfit) {
      return value;
    }
  }

  static boolean same(Object left, Object right, boolean allowNaN) {
    return judged(left, right, false, it -> order(it.left(), it.right()) == 0 || allowNaN && Double.isNaN(real(it.left())) && Double.isNaN(real(it.right())));
  }

  static boolean close(Object left, Object right, double relative, double absolute, boolean allowNaN) {
    return judged(left, right, true, it -> {
      double a = real(it.left()), b = real(it.right());
      if (!Double.isFinite(a - b)) return a == b || allowNaN && Double.isNaN(a) && Double.isNaN(b);
      // Integers in an object count or name something, as in a date, so the default `relative` does not apply to them.
      boolean areWhole = List.of(it.left(), it.right()).stream().noneMatch(one -> isFloat(one) || one instanceof BigDecimal);
      if (it.isState() && areWhole && relative <= 1e-9) return Math.abs(real(arithmetic(it.left(), "-", it.right()))) <= absolute;
      return Math.abs(a - b) <= Math.max(relative * Math.max(Math.abs(a), Math.abs(b)), absolute);
    });
  }

  /** A set in which objects with the same state are one. */
  static Set<Object> setOf(Object items) {
    Set<Object> set = new LinkedHashSet<>();
    for (Object item : list(items)) if (set.stream().noneMatch(it -> same(it, item, true))) set.add(item);
    return set;
  }

  static boolean sameItems(Object left, Object right) {
    List<Object> lefts = list(left), rights = list(right);
    ToLongBiFunction<List<Object>, Object> tally = (items, item) -> items.stream().filter(it -> same(it, item, true)).count();
    return lefts.size() == rights.size() && lefts.stream().allMatch(item -> tally.applyAsLong(lefts, item) == tally.applyAsLong(rights, item));
  }

  static double real(Object number) {
    return ((Number) number).doubleValue();
  }

  static boolean isFloat(Object number) {
    return number instanceof Double || number instanceof Float;
  }

  /** Negative, zero or positive; NaN if they have no order. */
  static double order(Object a, Object b) {
    if (isFloat(a) || isFloat(b)) return real(a) == real(b) ? 0 : real(a) - real(b);
    if (a instanceof Number && b instanceof Number) return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
    return real(invoke(a, "compareTo", new Object[] {b}));
  }

  /** Integers and decimals are exact, and `//` and `%` round down. */
  static Object arithmetic(Object a, String operator, Object b) {
    if (a instanceof String text) return operator.equals("+") ? text + b : text.repeat((int) real(b));
    if (!(a instanceof Number) && operator.equals("+")) return each(listOf(new Object[] {a, b}), part -> part);
    boolean isDecimal = a instanceof BigDecimal || b instanceof BigDecimal;
    if (operator.equals("**") && (isFloat(b) || real(b) < 0) || !isDecimal && (isFloat(a) || isFloat(b) || operator.equals("/"))) {
      double x = real(a), y = real(b), floor = Math.floor(x / y);
      return Map.of("+", x + y, "-", x - y, "*", x * y, "/", x / y, "//", floor, "%", x - y * floor, "**", Math.pow(x, y)).get(operator);
    }
    BigDecimal x = new BigDecimal(a.toString()), y = new BigDecimal(b.toString());
    BigDecimal exact = switch (operator) {
      case "+" -> x.add(y);
      case "-" -> x.subtract(y);
      case "*" -> x.multiply(y);
      case "/" -> x.divide(y, new MathContext(28));
      case "//" -> x.divide(y, 0, RoundingMode.FLOOR);
      case "%" -> x.subtract(y.multiply(x.divide(y, 0, RoundingMode.FLOOR)));
      default -> x.pow(y.intValueExact());
    };
    return isDecimal ? exact : exact.toBigInteger();
  }

  /** Zero, and what is empty, are false. */
  static boolean truth(Object value) {
    if (value instanceof Boolean given) return given;
    if (value instanceof Number) return real(value) != 0;
    return value != null && !((value instanceof String || value instanceof Iterable || value instanceof Map || value.getClass().isArray()) && list(value).isEmpty());
  }

  static boolean contains(Object whole, Object item) {
    if (whole instanceof String text) return text.contains(item.toString());
    boolean isPlain = whole.getClass().isArray() || whole.getClass().getName().startsWith("java.");
    return isPlain ? list(whole).stream().anyMatch(it -> same(it, item, false)) : truth(invoke(whole, "contains", new Object[] {item}));
  }

  static Object at(Object whole, Object key) {
    if (whole instanceof Map<?, ?> map) return map.get(key);
    if (!(key instanceof String name)) return list(whole).get(Math.floorMod((int) real(key), list(whole).size()));
    return fieldsOf(whole).containsKey(name) ? fieldsOf(whole).get(name) : invoke(whole, name, new Object[0]);
  }

  static Object slice(Object whole, Object start, Object stop, Object step) {
    List<Object> items = list(whole), part = new ArrayList<>();
    int size = items.size(), stride = step == null ? 1 : (int) real(step), least = stride > 0 ? 0 : -1, most = size + least;
    ToIntFunction<Object> bound = it -> Math.max(least, Math.min(most, (int) real(it) + (real(it) < 0 ? size : 0)));
    int from = start != null ? bound.applyAsInt(start) : stride > 0 ? least : most;
    int to = stop != null ? bound.applyAsInt(stop) : stride > 0 ? most : least;
    for (int place = from; stride > 0 ? place < to : place > to; place += stride) part.add(items.get(place));
    return whole instanceof String ? part.stream().map(Object::toString).reduce("", String::concat) : part;
  }

  /** One collection, or several values. */
  static List<Object> sorted(Object... given) {
    List<Object> items = given.length == 1 ? list(given[0]) : listOf(given);
    items.sort((a, b) -> (int) Math.signum(order(a, b)));
    return items;
  }

  static List<Object> each(Object items, Function<Object, Object> resultsOf) {
    List<Object> results = new ArrayList<>();
    for (Object item : list(items)) results.addAll(list(resultsOf.apply(item)));
    return results;
  }

  static Object after(Object thing, Function<Object, Object> change) {
    change.apply(thing);
    return thing;
  }

  /** A function of no argument, or of two, gets them in an array. */
  static Function<Object, Object> lambda(Function<Object, Object> body) { return body; }
  static Function<Object, Object> lambda(Supplier<Object> body) { return none -> body.get(); }
  static Function<Object, Object> lambda(BinaryOperator<Object> body) { return two -> body.apply(Array.get(two, 0), Array.get(two, 1)); }

  static boolean raises(Function<Object, Object> call, Object... names) {
    try {
      call.apply(null);
      return false;
    } catch (Exception error) {
      List<Object> wanted = each(names, name -> name instanceof String ? List.of(name) : name);
      for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
        if (wanted.contains(kind.getSimpleName()) || wanted.contains(kind.getName())) return true;
      }
      return wanted.isEmpty();
    }
  }

  /** Each call's result, or its error's class. The next call may change a collection, so it is copied. */
  static List<Object> trace(Object subject, Object calls) {
    List<Object> results = new ArrayList<>();
    for (Object call : list(calls)) {
      List<Object> args = list(call);
      String name = (String) args.remove(0);
      try {
        Object result = invoke(subject, name, args.toArray());
        results.add(result == subject ? mapOf("self", true) : result instanceof List ? list(result) : result);
      } catch (Exception error) {
        results.add(mapOf("error", error.getClass().getSimpleName()));
      }
    }
    return results;
  }

  /** The code may refuse the input with one of these exceptions. */
  static void throwUnless(Exception error, String... refusals) throws Exception {
    for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
      if (List.of(refusals).contains(kind.getSimpleName()) || List.of(refusals).contains(kind.getName())) return;
    }
    throw error;
  }

}
