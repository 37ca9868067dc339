package mumt;

import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The state of an object as plain values: one walk over it and all that it holds. */
final class State {
  /** A state that is deeper or larger than this is written as a graph, and past the last limit not at all. */
  private static final int DEEPEST_TREE = 20;
  private static final int LARGEST_TREE = 20_000;
  private static final int LARGEST_GRAPH = 200_000;

  private static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;

    TooLarge() {
      super(null, null, false, false);
    }
  }

  private final Object root;
  /** In a tree, the depth of each part that is being written; in a graph, the place of each that was found. */
  private final Map<Object, Integer> places = new IdentityHashMap<>();
  private int count;
  private String unread;
  /** Equal objects may be written differently: a part has its own equality, or the parts have no order. */
  private boolean isLoose;
  private boolean holdsOwnEquals;
  private boolean hasStricterScalars;

  private State(Object root) {
    this.root = root;
  }

  /** Adds the state to an object's description. */
  static void describe(Object value, Map<String, Object> description) {
    State walk = new State(value);
    description.put("state", walk.write());
    // A record's generated `equals` needs a call only where a component has its own.
    description.put("has_equality", Parts.hasOwnEquals(value) || (value instanceof Record && (walk.holdsOwnEquals || walk.hasStricterScalars)));
    description.put("holds_equality", walk.holdsOwnEquals);
    description.put("is_loose", walk.isLoose || walk.holdsOwnEquals);
    if (walk.unread != null) description.put("unread", walk.unread);
  }

  private Object write() {
    try {
      return tree(root);
    } catch (TooLarge notATree) {
      isLoose = true;
      places.clear();
    }
    List<Object> found = new ArrayList<>(List.of(root));
    List<Object> nodes = new ArrayList<>();
    places.put(root, 0);
    while (nodes.size() < found.size() && found.size() <= LARGEST_GRAPH) {
      nodes.add(node(found.get(nodes.size()), part -> {
        if (places.putIfAbsent(part, found.size()) == null) found.add(part);
        return Map.of("__node__", places.get(part));
      }));
    }
    if (found.size() <= LARGEST_GRAPH) return new LinkedHashMap<>(new java.util.TreeMap<>(Map.of("__class__", root.getClass().getName(), "__nodes__", nodes)));
    unread = "all of a `" + root.getClass().getSimpleName() + "` that is so large";
    return null;
  }

  /** Parts are written out wherever they occur, so it does not matter which of them are shared. */
  private Object tree(Object value) {
    if (places.containsKey(value)) return Map.of("__cycle__", places.size() - places.get(value));
    if (places.size() >= DEEPEST_TREE || ++count > LARGEST_TREE) throw new TooLarge();
    places.put(value, places.size());
    Object node = node(value, this::tree);
    places.remove(value);
    return node;
  }

  /** One level. `visit` writes a part that is no scalar. */
  private Object node(Object value, UnaryOperator<Object> visit) {
    UnaryOperator<Object> part = it -> {
      // Their `equals` sees a scale and a zone, which a relation's `==` does not.
      hasStricterScalars |= it instanceof BigDecimal || it instanceof ZonedDateTime || it instanceof OffsetDateTime;
      return Parts.isScalar(it) ? it : visit.apply(it);
    };
    if (Parts.isContainer(value)) return Parts.isOptional(value) ? part.apply(Parts.opened(value)) : collection(Parts.opened(value), part);
    Parts parts = new Parts(value);
    holdsOwnEquals |= value != root && Parts.hasOwnEquals(value);
    // Only its class tells one lambda from another.
    if ((parts.isPartial || Parts.isNameless(value.getClass())) && unread == null) {
      unread = "the state of `" + parts.name + "`" + (value == root ? "" : " in `" + root.getClass().getSimpleName() + "`");
    }
    Map<String, Object> state = new LinkedHashMap<>();
    state.put("__class__", parts.name);
    parts.stored.forEach((name, field) -> state.put(name, part.apply(field)));
    return state;
  }

  private Object collection(Object opened, UnaryOperator<Object> part) {
    List<Object> items = new ArrayList<>();
    Map<Object, Object> entries = new LinkedHashMap<>();
    Set<?> keys = opened instanceof Map<?, ?> map ? map.keySet() : opened instanceof Set<?> set ? set : Set.of();
    boolean hasPlainKeys = keys.stream().allMatch(Parts::isScalar);
    if (opened instanceof Map<?, ?> map && hasPlainKeys) {
      map.forEach((key, item) -> entries.put(key, part.apply(item)));
      return entries;
    }
    for (Object item : opened instanceof Map<?, ?> map ? map.entrySet() : (Iterable<?>) opened) {
      items.add(opened instanceof Map ? collection(Parts.opened(item), part) : part.apply(item));
    }
    if (hasPlainKeys) return opened instanceof Set ? new LinkedHashSet<>(items) : items;
    isLoose = true;
    return Map.of("__members__", Packed.inOrder(items, it -> it, Packed.Form.VIEWS));
  }
}
