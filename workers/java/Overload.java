package mumt;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * One way to pass some number of arguments to a constructor or a method. `types` has a type for each. With
 * `hasReceiver` the first is `this`, and with `isSpread` the last ones are gathered for a `...` parameter.
 */
record Overload(Executable code, Type[] types, boolean hasReceiver, boolean isSpread) {
  /** As in Java, varargs come after every other conversion. */
  private static final int SPREADING = 50;

  /** The ways in which `code`, as a member of `owner`, takes `count` arguments. */
  static List<Overload> of(Executable code, Class<?> owner, int count, boolean hasReceiver) {
    List<Type> types = new ArrayList<>();
    if (hasReceiver) types.add(owner);
    for (Parameter it : code.getParameters()) types.add(Types.resolve(meant(code, it.getParameterizedType(), owner), owner));
    List<Overload> ways = new ArrayList<>();
    if (types.size() == count) ways.add(new Overload(code, types.toArray(new Type[0]), hasReceiver, false));
    if (code.isVarArgs() && types.size() - 1 <= count) {
      Type item = Types.resolve(Types.inner(types.remove(types.size() - 1), 0), owner);
      while (types.size() < count) types.add(item);
      ways.add(new Overload(code, types.toArray(new Type[0]), hasReceiver, true));
    }
    return ways;
  }

  /** A collection's lookups take any Object, but a Long would never be found among Integers. */
  private static Type meant(Executable code, Type declared, Class<?> owner) {
    if (declared != Object.class || code.getParameterCount() != 1) return declared;
    boolean isMap = Map.class.isAssignableFrom(owner);
    if (!isMap && !Collection.class.isAssignableFrom(owner)) return declared;
    return switch (code.getName()) {
      case "contains", "containsKey", "get", "remove", "indexOf", "lastIndexOf" -> isMap ? Map.class.getTypeParameters()[0] : Collection.class.getTypeParameters()[0];
      case "containsValue" -> isMap ? Map.class.getTypeParameters()[1] : declared;
      default -> declared;
    };
  }

  static List<Object> kindsOf(List<?> args) {
    List<Object> kinds = new ArrayList<>(args.size());
    for (Object it : args) kinds.add(Kinds.of(it));
    return kinds;
  }

  /** Those that suit `kinds` best, in their order; none if none can take them. */
  static List<Overload> best(List<Overload> ways, List<?> kinds) {
    List<Overload> best = new ArrayList<>();
    int least = Kinds.UNFIT - 1;
    for (Overload way : ways) {
      int misfit = way.isSpread ? SPREADING : 0;
      for (int at = 0; at < kinds.size(); at++) misfit += Kinds.misfit(kinds.get(at), way.types[at]);
      if (misfit < least) best.clear();
      if (misfit <= least) best.add(way);
      least = Math.min(least, misfit);
    }
    return best;
  }

  static String parameters(Executable code) {
    return "(" + String.join(", ", Arrays.stream(code.getParameterTypes()).map(Class::getSimpleName).toList()) + ")";
  }

  static String refusal(List<?> kinds, String name) {
    return "the spec gives (" + String.join(", ", kinds.stream().map(Kinds::name).toList()) + "), which `" + name + "` cannot take";
  }

  static String choices(List<? extends Executable> all) {
    return "it takes " + String.join(" or ", all.stream().map(Overload::parameters).toList());
  }

  Object[] convert(List<?> args) throws ReflectiveOperationException {
    Object[] converted = args.toArray();
    for (int at = 0; at < converted.length; at++) converted[at] = Types.convert(converted[at], types[at]);
    return converted;
  }

  /** `instance` is `this` if the arguments do not have it. */
  Object invoke(Object instance, Object[] converted) throws ReflectiveOperationException {
    Object[] args = hasReceiver ? Arrays.copyOfRange(converted, 1, converted.length) : converted;
    if (isSpread) {
      int last = code.getParameterCount() - 1;
      Object rest = Array.newInstance(code.getParameterTypes()[last].getComponentType(), args.length - last);
      for (int at = last; at < args.length; at++) Array.set(rest, at - last, args[at]);
      args = Arrays.copyOf(args, last + 1);
      args[last] = rest;
    }
    return code instanceof Method method ? method.invoke(hasReceiver ? converted[0] : instance, args) : ((Constructor<?>) code).newInstance(args);
  }
}
