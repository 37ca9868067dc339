package mumt;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A loaded function. Its domains choose the overload; what they leave open, each call's arguments choose. */
final class Target {
  final List<?> rejects;
  final boolean givesObjects;

  private final Symbol symbol;
  private final List<? extends Executable> code;
  private final List<?> fixed;
  private final Map<Class<?>, Object> instances;
  /** What the domains allow; null if the function declares none. */
  private final List<Overload> allowed;
  private final Map<List<Object>, Overload> chosen = new HashMap<>();

  /** `instances` has the one object of each class that serves methods called with no receiver. */
  Target(Map<?, ?> request, Symbol symbol, Map<Class<?>, Object> instances) throws LoadError, ReflectiveOperationException {
    this.symbol = symbol;
    this.instances = instances;
    code = symbol.code();
    rejects = (List<?>) request.get("rejects");
    givesObjects = Boolean.TRUE.equals(request.get("objects"));
    fixed = new ArrayList<>(((Map<?, ?>) request.get("fixed")).values());
    allowed = request.get("params") == null ? null : allowedBy((List<?>) request.get("kinds"));
    boolean mayShare = false;
    if (allowed == null) for (Executable it : code) mayShare |= isInstanceMethod(it);
    else for (Overload it : allowed) mayShare |= needsInstance(it);
    if (mayShare && !instances.containsKey(symbol.owner()) && canShare()) {
      instances.put(symbol.owner(), Members.opened(symbol.owner().getDeclaredConstructor()).newInstance());
    }
    if (allowed != null && needsInstance(allowed.get(0)) && !canShare()) {
      throw new LoadError(noInstance(), "help", "give it an object as its first parameter, as in `self: result_of(" + symbol.owner().getSimpleName() + ")`");
    }
  }

  /** The overloads that a call may run. */
  List<? extends Executable> candidates() {
    if (allowed == null) return code;
    List<Executable> all = new ArrayList<>();
    for (Overload it : allowed) all.add(it.code());
    return all;
  }

  private static boolean isInstanceMethod(Executable code) {
    return code instanceof Method && !Members.isStatic(code);
  }

  private static boolean needsInstance(Overload way) {
    return isInstanceMethod(way.code()) && !way.hasReceiver();
  }

  private boolean canShare() {
    for (Constructor<?> it : symbol.owner().getDeclaredConstructors()) {
      if (it.getParameterCount() == 0) return !Modifier.isAbstract(symbol.owner().getModifiers()) && it.trySetAccessible();
    }
    return false;
  }

  private String noInstance() {
    return "`" + symbol.owner().getName() + "` has no constructor without arguments";
  }

  private String name() {
    return symbol.isClass() ? symbol.owner().getSimpleName() : symbol.name();
  }

  private List<Overload> allowedBy(List<?> written) throws LoadError {
    List<Object> kinds = new ArrayList<>();
    for (Object it : written) kinds.add(Kinds.parse((String) it));
    for (Object it : fixed) kinds.add(it instanceof Recipes.Recipe ? "object" : Kinds.of(it));
    List<Overload> best = Overload.best(ways(kinds), kinds);
    if (best.isEmpty()) throw new LoadError(Overload.refusal(kinds, name()), "help", Overload.choices(code));
    for (Object kind : kinds) if (Kinds.isVague(kind)) return best;
    return best.subList(0, 1);
  }

  /** The first wins a tie: `Span.union` prefers `a.union(b)`, and a bare `union` the static `union(a, b)`. */
  private List<Overload> ways(List<?> kinds) {
    Object first = kinds.isEmpty() ? "none" : kinds.get(0);
    boolean mayReceive = first.equals("object") || (first.equals("text") && symbol.owner().isEnum()) || (first instanceof Class<?> type && symbol.owner().isAssignableFrom(type));
    List<Overload> ways = new ArrayList<>();
    List<Overload> received = new ArrayList<>();
    List<Overload> shared = new ArrayList<>();
    for (Executable it : code) {
      (isInstanceMethod(it) && mayReceive ? shared : ways).addAll(Overload.of(it, symbol.owner(), kinds.size(), false));
      if (isInstanceMethod(it) && mayReceive) received.addAll(Overload.of(it, symbol.owner(), kinds.size(), true));
    }
    ways.addAll(symbol.isQualified() ? 0 : ways.size(), received);
    ways.addAll(shared);
    return ways;
  }

  private Overload choose(List<?> args) {
    if (allowed != null && allowed.size() == 1 && allowed.get(0).types().length == args.size()) return allowed.get(0);
    List<Object> kinds = Overload.kindsOf(args);
    Overload known = chosen.get(kinds);
    if (known != null) return known;
    List<Overload> ways = allowed != null && allowed.get(0).types().length == args.size() ? allowed : ways(kinds);
    List<Overload> best = Overload.best(ways, kinds);
    // A value may still convert where its kind does not, as 2.0 does to an int.
    if (best.isEmpty()) best = ways;
    if (best.isEmpty()) throw new ClassCastException(Overload.refusal(kinds, name()) + "; " + Overload.choices(code));
    chosen.put(kinds, best.get(0));
    return best.get(0);
  }

  /** A plain value as the record that it is in a call, if a parameter takes records of the class of `like`. */
  Object given(Object plain, Object like) throws ReflectiveOperationException {
    List<Type> waiting = new ArrayList<>();
    for (Executable it : code) waiting.addAll(List.of(it.getGenericParameterTypes()));
    Set<Class<?>> taken = new HashSet<>();
    while (!waiting.isEmpty()) {
      Type type = waiting.remove(waiting.size() - 1);
      Class<?> raw = Types.raw(type);
      if (type instanceof ParameterizedType generic) waiting.addAll(List.of(generic.getActualTypeArguments()));
      if (raw.isArray()) waiting.add(raw.getComponentType());
      if (raw.isRecord() && taken.add(raw)) for (RecordComponent part : raw.getRecordComponents()) waiting.add(part.getGenericType());
    }
    Set<String> names = Instances.shown(like.getClass()).keySet();
    boolean fits = plain instanceof Map<?, ?> fields ? fields.keySet().equals(names) : ((List<?>) plain).size() == names.size();
    if (!taken.contains(like.getClass()) || !fits) throw new Operations.Lacking(plain, "class");
    return Types.convert(plain, like.getClass());
  }

  Object call(List<?> row) throws ReflectiveOperationException {
    return call(row, null);
  }

  /** `given`, unless it is null, gets the arguments as the code does. */
  Object call(List<?> row, List<Object> given) throws ReflectiveOperationException {
    List<?> args = row;
    if (!fixed.isEmpty()) {
      List<Object> all = new ArrayList<>(row);
      all.addAll(new Recipes(Map.of()).arguments(fixed));
      args = all;
    }
    Overload way = choose(args);
    Object instance = needsInstance(way) ? instances.get(symbol.owner()) : null;
    if (needsInstance(way) && instance == null) throw new ClassCastException(noInstance() + ", so its first argument must be one");
    Object[] converted = way.convert(args);
    if (given != null) given.addAll(java.util.Arrays.asList(converted));
    Object result = way.invoke(instance, converted);
    if (!(way.code() instanceof Method method) || method.getReturnType() != void.class) return result;
    // A method that returns nothing, such as a sort, has its result in what it was given.
    if (way.hasReceiver()) return converted[0];
    for (Object it : converted) if (it != null && (it.getClass().isArray() || it instanceof Iterable)) return it;
    return null;
  }
}
