package mumt;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Describes parameters as `mumt init` reads them, and finds what makes the objects among them. */
final class Parameters {
  private static final int DEEPEST = 6;

  /** A constructor or a method of `owner`, with the classes whose objects it needs and the count of types that have no domain. */
  static final class Described {
    final Executable code;
    final Class<?> owner;
    final List<Map<String, Object>> params = new ArrayList<>();
    final Set<Class<?>> needs = new LinkedHashSet<>();
    boolean hasReceiver;
    int unsupported;

    Described(Executable code, Class<?> owner) {
      this.code = code;
      this.owner = owner;
    }
  }

  /** The class that was asked for. Others of the JDK are not offered as objects. */
  private final Class<?> asked;
  private final Map<Class<?>, List<Described>> makers = new HashMap<>();

  Parameters(Class<?> asked) {
    this.asked = asked;
  }

  /** The overload that runs when `wanted` is called with the values that are drawn for it. */
  static Described chosenInPlaceOf(Described wanted, List<Described> overloads) {
    List<Object> kinds = new ArrayList<>();
    for (Parameter it : wanted.code.getParameters()) kinds.add(kindFor(Types.resolve(it.getParameterizedType(), wanted.owner)));
    Map<Overload, Described> ways = new LinkedHashMap<>();
    for (Described it : overloads) {
      if (it.hasReceiver == wanted.hasReceiver) for (Overload way : Overload.of(it.code, it.owner, kinds.size(), false)) ways.put(way, it);
    }
    List<Overload> best = Overload.best(new ArrayList<>(ways.keySet()), kinds);
    return best.isEmpty() || wanted.unsupported > 0 ? wanted : ways.get(best.get(0));
  }

  /** That of the values which are drawn for a type. */
  private static Object kindFor(Type type) {
    Class<?> raw = Types.raw(type);
    if (raw == Optional.class) return kindFor(Types.inner(type, 0));
    Map<String, Object> simple = simple(raw);
    if (simple != null) return raw.isEnum() ? "text" : simple.get("kind");
    if (raw == Object.class) return "any";
    if (raw.isRecord() || (Types.isJdk(raw) && Map.class.isAssignableFrom(raw))) return "record";
    return (raw.isArray() || Types.isJdk(raw)) && Types.isSequence(raw) ? List.of(kindFor(Types.inner(type, 0))) : raw;
  }

  /** Its constructors and static factories, and what its builders end with. None of them needs an object of this class. */
  List<Described> makers(Class<?> type) {
    if (makers.containsKey(type)) return makers.get(type);
    // While this is empty the class is unsupported, which rules out copy constructors and cycles.
    makers.put(type, List.of());
    List<Described> found = new ArrayList<>();
    try {
      found.addAll(usable(Members.constructors(type), type, it -> true));
      List<Class<?>> owners = new ArrayList<>(List.of(type));
      // A builder is often got from the class that it builds. Some classes keep their factories in a nested one.
      if (isBuilder(type)) owners.add(type.getDeclaringClass());
      if (found.isEmpty()) for (Class<?> it : Members.nested(type)) if (Modifier.isPublic(it.getModifiers())) owners.add(it);
      for (Class<?> owner : owners) {
        for (String name : Members.names(owner)) found.addAll(usable(Members.named(owner, name), owner, it -> Members.isStatic(it) && gives(it, type)));
      }
      for (Class<?> builder : buildersOf(type)) {
        for (String name : Members.names(builder)) {
          List<Described> ends = usable(Members.named(builder, name), builder, it -> !Members.isStatic(it) && gives(it, type));
          for (Described it : ends) if (addReceiver(it, builder)) found.add(it);
        }
      }
    } catch (LinkageError | TypeNotPresentException error) {
      // It uses a library that is not on the class path.
    }
    makers.put(type, found);
    return found;
  }

  /** The class of which it is a maker, or null. */
  Class<?> madeBy(Described described) {
    Class<?> result = described.code instanceof Method method ? method.getReturnType() : described.owner;
    for (Class<?> type : List.of(result, described.owner)) {
      if (type.isEnum() || (type != asked && Types.isJdk(type))) continue;
      for (Described it : makers(type)) if (it.code.equals(described.code)) return type;
    }
    return null;
  }

  private List<Described> usable(List<? extends Executable> overloads, Class<?> owner, Predicate<Executable> isWanted) {
    List<Described> all = new ArrayList<>();
    if (overloads.stream().anyMatch(isWanted)) for (Executable it : overloads) if (isOffered(it, owner)) all.add(describe(it, owner));
    return all.stream().filter(it -> isWanted.test(it.code) && it.unsupported == 0 && chosenInPlaceOf(it, all) == it).toList();
  }

  private static boolean gives(Executable code, Class<?> type) {
    return type.isAssignableFrom(((Method) code).getReturnType());
  }

  /** Whether it sets a part of what a builder will make, as in `builder.size(3).name("a")`. */
  static boolean isSetter(Executable code, Class<?> owner) {
    return code instanceof Method method && !Members.isStatic(code) && Modifier.isPublic(code.getModifiers()) && code.getParameterCount() > 0
        && isBuilder(owner) && (method.getReturnType() == owner || method.getReturnType() == void.class);
  }

  /** Whether it has a method that gives an object of the class around it. */
  private static boolean isBuilder(Class<?> type) {
    Class<?> outer = type.getDeclaringClass();
    if (outer == null || outer.isAssignableFrom(type) || !Modifier.isStatic(type.getModifiers())) return false;
    return Arrays.stream(type.getMethods()).anyMatch(it -> !Members.isStatic(it) && it.getParameterCount() == 0 && it.getReturnType() == outer);
  }

  private static List<Class<?>> buildersOf(Class<?> type) {
    return Members.nested(type).stream().filter(it -> Modifier.isPublic(it.getModifiers()) && isBuilder(it)).toList();
  }

  List<Described> setters(Class<?> type) {
    List<Described> setters = new ArrayList<>();
    for (String name : Members.names(type)) setters.addAll(usable(Members.named(type, name), type, it -> isSetter(it, type)));
    setters.removeIf(it -> !addReceiver(it, type));
    return setters;
  }

  /** False if no object of the class can be made. */
  boolean addReceiver(Described method, Class<?> owner) {
    if (!owner.isEnum() && makers(owner).isEmpty()) return false;
    method.params.add(0, Map.of("name", "self", "type", owner.isEnum() ? simple(owner) : object(owner)));
    if (!owner.isEnum()) method.needs.add(owner);
    method.hasReceiver = true;
    return true;
  }

  /** What is public; and, where a class has no public constructor or method, what its package may use. */
  static boolean isOffered(Executable code, Class<?> type) {
    if (Modifier.isPublic(code.getModifiers())) return true;
    boolean hasPublicFace = type.getConstructors().length > 0 || isBuilder(type) || !buildersOf(type).isEmpty()
        || Arrays.stream(type.getDeclaredMethods()).anyMatch(it -> Modifier.isPublic(it.getModifiers()) && Members.isStatic(it) && it.getReturnType() == type);
    return !Modifier.isPrivate(code.getModifiers()) && !hasPublicFace;
  }

  Described describe(Executable code, Class<?> owner) {
    Described described = new Described(code, owner);
    for (Parameter it : code.getParameters()) {
      described.params.add(Map.of("name", it.getName(), "type", type(Types.resolve(it.getParameterizedType(), owner), 0, described), "is_variadic", it.isVarArgs()));
    }
    return described;
  }

  static Map<String, Object> object(Class<?> type) {
    return Map.of("kind", "object", "name", Classes.shortName(type));
  }

  private Map<String, Object> type(Type type, int depth, Described user) {
    Class<?> raw = Types.raw(type);
    Map<String, Object> simple = simple(raw);
    if (simple != null) return simple;
    if (type == Object.class && depth == 0) return Map.of("kind", "json");
    if (raw == Object.class || raw == Comparable.class) return Map.of("kind", "unknown", "name", raw.getSimpleName());
    Map<String, Object> compound = depth < DEEPEST ? compound(type, depth + 1, user) : null;
    if (compound != null) return compound;
    user.unsupported++;
    return Map.of("kind", "unsupported", "name", raw.getSimpleName());
  }

  private static Map<String, Object> simple(Class<?> raw) {
    if (raw == byte.class) return Map.of("kind", "int", "ge", -128.0, "le", 127.0);
    if (raw == char.class) return Map.of("kind", "text", "pattern", "[\\u0000-\\uFFFF]");
    if (raw == CharSequence.class) return Map.of("kind", "text");
    if (raw.isEnum()) return Map.of("kind", "one_of", "values", raw.getEnumConstants());
    if (raw == LocalDateTime.class) return Map.of("kind", "datetime");
    if (raw == ZonedDateTime.class || raw == OffsetDateTime.class || raw == Instant.class || raw == Date.class) return Map.of("kind", "datetime", "is_zoned", true);
    for (String kind : List.of("bool", "bytes", "date", "decimal", "duration", "float", "text")) {
      if (Kinds.misfit(kind, raw) == 0 || (raw == float.class && kind.equals("float"))) return Map.of("kind", kind);
    }
    return Kinds.misfit("int", raw) < 4 ? Map.of("kind", "int") : null;
  }

  private Map<String, Object> compound(Type type, int depth, Described user) {
    Class<?> raw = Types.raw(type);
    if (raw.isRecord()) {
      List<RecordComponent> parts = List.of(raw.getRecordComponents());
      return Map.of("kind", "record", "names", parts.stream().map(RecordComponent::getName).toList(),
          "of", parts.stream().map(it -> type(it.getGenericType(), depth, user)).toList());
    }
    if (raw == Optional.class) return Map.of("kind", "optional", "of", List.of(type(Types.inner(type, 0), depth, user)));
    if (raw.isAssignableFrom(LinkedHashMap.class) || raw.isAssignableFrom(TreeMap.class)) {
      if (!Map.class.isAssignableFrom(raw)) return null;
      Object value = Types.inner(type, 1) == Object.class ? Map.of("kind", "json") : type(Types.inner(type, 1), depth, user);
      return Map.of("kind", "map", "of", List.of(type(Types.inner(type, 0), depth, user), value));
    }
    boolean mayBeObject = !raw.isArray() && (raw == asked || !Types.isJdk(raw));
    if (mayBeObject && !makers(raw).isEmpty()) {
      user.needs.add(raw);
      return object(raw);
    }
    if (mayBeObject && raw.isAssignableFrom(asked) && !makers(asked).isEmpty()) {
      user.needs.add(asked);
      return object(asked);
    }
    if (Types.isSequence(raw)) return Map.of("kind", "list", "of", List.of(type(Types.inner(type, 0), depth, user)));
    List<String> callbacks = Callback.fitting(type);
    return callbacks.isEmpty() ? null : Map.of("kind", "callback", "values", callbacks);
  }
}
