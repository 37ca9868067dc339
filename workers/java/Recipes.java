package mumt;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;

/** Builds the values that recipes stand for. */
final class Recipes {
  record Recipe(String step, Object name, List<?> args, Map<?, ?> keywords) {}

  private final Map<Object, Target> targets;

  Recipes(Map<Object, Target> targets) {
    this.targets = targets;
  }

  Object result(Object value) throws ReflectiveOperationException {
    if (!(value instanceof Recipe recipe)) return argument(value);
    if (!recipe.step().equals("argument")) return run(recipe, arguments(recipe.args()));
    Recipe inner = (Recipe) recipe.args().get(0);
    List<Object> args = arguments(inner.args());
    Object watched = args.get(((Long) recipe.args().get(1)).intValue());
    run(inner, args);
    return watched;
  }

  private Object run(Recipe recipe, List<Object> args) throws ReflectiveOperationException {
    String name = recipe.name().toString();
    if (!recipe.keywords().isEmpty() && !Operations.lacksMethod(recipe.step(), args, name)) {
      throw new ClassCastException("Java has no keyword arguments; give " + recipe.keywords().keySet() + " by position");
    }
    return switch (recipe.step()) {
      case "call" -> targets.get(recipe.name()).call(args);
      case "callback" -> new Callback(name);
      case "part" -> part(args.get(0), args.get(1));
      case "method" -> Operations.method(name, args);
      case "after" -> {
        Operations.method(name, args);
        yield args.get(0);
      }
      case "attribute" -> Operations.attribute(name, args.get(0));
      case "operator" -> Operations.operator(name, args.get(0), args.get(1));
      case "builtin" -> Operations.builtin(name, args.get(0));
      default -> throw new Operations.Lacking(args.get(0), recipe.step());
    };
  }

  List<Object> arguments(Collection<?> values) throws ReflectiveOperationException {
    List<Object> built = new ArrayList<>(values.size());
    for (Object value : values) built.add(argument(value));
    return built;
  }

  private Object argument(Object value) throws ReflectiveOperationException {
    if (value instanceof Recipe recipe) return recipe.step().equals("callback") ? result(recipe) : plain(result(recipe));
    if (value instanceof Collection<?> items) return value instanceof Set ? new LinkedHashSet<>(arguments(items)) : arguments(items);
    if (!(value instanceof Map<?, ?> fields)) return value;
    Map<Object, Object> built = new LinkedHashMap<>();
    for (Map.Entry<?, ?> it : fields.entrySet()) built.put(argument(it.getKey()), argument(it.getValue()));
    return built;
  }

  /** A result as if mumt had sent it, but for its objects and times. So an `int[]` can go on to a `List<Long>`. */
  static Object plain(Object value) {
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) return ((Number) value).longValue();
    if (value instanceof Float number) return number.doubleValue();
    if (value instanceof Character) return value.toString();
    if (value instanceof Enum<?> member) return member.name();
    if (Instances.isObject(value) || Instances.isScalar(value)) return value;
    if (Containers.isOptional(value)) return plain(Containers.content(value));
    if (value instanceof Map<?, ?> fields) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : fields.entrySet()) copy.put(plain(it.getKey()), plain(it.getValue()));
      return copy;
    }
    Collection<Object> copy = value instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
    for (Object item : Containers.items(value)) copy.add(plain(item));
    return copy;
  }

  private static Object part(Object whole, Object key) throws ReflectiveOperationException {
    if (!(whole instanceof Map<?, ?> fields)) return Containers.items(whole).get(((Long) key).intValue());
    if (fields.containsKey(key)) return fields.get(key);
    // mumt knows a key only by its view, and has one type for integers of every size.
    for (Map.Entry<?, ?> it : fields.entrySet()) {
      Object view = Packed.viewOf(it.getKey());
      if (Objects.deepEquals(view, key) || (view instanceof BigInteger && view.toString().equals(String.valueOf(key)))) return it.getValue();
    }
    throw new NoSuchElementException("the result no longer has the key " + key);
  }
}
