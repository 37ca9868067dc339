package mumt;

import java.math.*;
import java.util.*;

/**
 * One equality: a class's own, or else all state. It walks two values side by side, and whether their numbers agree is
 * for the caller to say. The worker and emitted tests both carry this text.
 */
final class Comparison {
  private static final int MOST_COMPARED = 5_000_000;

  /** `isState`: they stand within an object. */
  record Pair(Object left, Object right, boolean isState) {}

  final List<Pair> numbers = new ArrayList<>();
  /** What could not be read, and so may hide a difference. */
  String unread;

  private final boolean isApproximate;
  private final Comparison outer;
  private final Map<Object, Set<Object>> met = new IdentityHashMap<>();
  private final int[] steps;

  Comparison(boolean isApproximate, Comparison outer) {
    this.isApproximate = isApproximate;
    this.outer = outer;
    steps = outer == null ? new int[1] : outer.steps;
  }

  /** False if anything but their numbers differs. */
  boolean areAlike(Object left, Object right) {
    return areAllAlike(List.of(new Pair(left, right, false)));
  }

  private boolean areAllAlike(List<Pair> pairs) {
    Deque<Pair> waiting = new ArrayDeque<>(pairs);
    try {
      while (!waiting.isEmpty()) {
        List<Pair> inner = innerPairs(waiting.pop());
        if (inner == null) return false;
        for (int at = inner.size() - 1; at >= 0; at--) waiting.push(inner.get(at));
      }
    } catch (StackOverflowError error) {
      if (outer != null) throw error;
      unread = "all of a value that is so large";
    }
    return true;
  }

  static boolean areEqual(Number a, Number b) {
    boolean hasFloat = a instanceof Double || a instanceof Float || b instanceof Double || b instanceof Float;
    return hasFloat ? a.doubleValue() == b.doubleValue() : new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString())) == 0;
  }

  /** How far its numbers are apart, as a share of their size: 0 only if all are equal. */
  double gap() {
    double most = 0;
    for (Pair pair : numbers) {
      double a = ((Number) pair.left()).doubleValue(), b = ((Number) pair.right()).doubleValue();
      if (areEqual((Number) pair.left(), (Number) pair.right()) || (a != a && b != b)) continue;
      double share = Math.abs(a - b) / Math.max(Math.abs(a), Math.abs(b));
      most = Math.max(most, share > 0 ? share : Double.MIN_VALUE);
    }
    return most;
  }

  private void adopt(Comparison inner) {
    numbers.addAll(inner.numbers);
    inner.met.forEach((left, rights) -> rights.forEach(right -> meet(left, right)));
    if (unread == null) unread = inner.unread;
  }

  private void meet(Object left, Object right) {
    met.computeIfAbsent(left, it -> Collections.newSetFromMap(new IdentityHashMap<>())).add(right);
  }

  private boolean hasMet(Object left, Object right) {
    return (met.containsKey(left) && met.get(left).contains(right)) || (outer != null && outer.hasMet(left, right));
  }

  /** What must be alike for these two to be; null if they differ. */
  private List<Pair> innerPairs(Pair pair) {
    Object left = pair.left(), right = pair.right();
    if (Parts.isOptional(left) || Parts.isOptional(right)) {
      return List.of(new Pair(Parts.isOptional(left) ? Parts.opened(left) : left, Parts.isOptional(right) ? Parts.opened(right) : right, pair.isState()));
    }
    if (left == null || right == null) return left == right ? List.of() : null;
    if (Parts.isScalar(left) && Parts.isScalar(right)) {
      if (left instanceof Number && right instanceof Number) numbers.add(pair);
      else if (!Objects.deepEquals(asScalar(left), asScalar(right))) return null;
      return List.of();
    }
    if (++steps[0] > MOST_COMPARED) throw new StackOverflowError();
    if (hasMet(left, right) || (left == right && pair.isState())) return List.of();
    meet(left, right);
    Object a = asPlain(left, pair.isState()), b = asPlain(right, pair.isState());
    if (a == null && b == null) return pairsOfObjects(left, right);
    return pairsOfPlain(a == null ? Parts.content(left) : a, b == null ? Parts.content(right) : b, pair.isState());
  }

  private static Object asScalar(Object value) {
    return value instanceof Enum<?> member ? member.name() : value instanceof Character ? value.toString() : value;
  }

  /** Null for an object. Outside objects, a stream is the list of its items. */
  private static Object asPlain(Object value, boolean isState) {
    if (value instanceof java.util.stream.BaseStream<?, ?> stream && !isState) {
      List<Object> items = new ArrayList<>();
      stream.iterator().forEachRemaining(items::add);
      return items;
    }
    return Parts.isScalar(value) ? value : Parts.isContainer(value) ? Parts.opened(value) : null;
  }

  private List<Pair> pairsOfPlain(Object left, Object right, boolean isState) {
    if (left == null || right == null) return null;
    if (Parts.isScalar(left) && Parts.isScalar(right)) return List.of(new Pair(left, right, isState));
    List<Pair> pairs = new ArrayList<>();
    if (left instanceof List<?> lefts && right instanceof List<?> rights && lefts.size() == rights.size()) {
      Iterator<?> others = rights.iterator();
      for (Object item : lefts) pairs.add(new Pair(item, others.next(), isState));
      return pairs;
    }
    if (left instanceof Set<?> lefts && right instanceof Set<?> rights) {
      return areMatched(without(lefts, rights), without(rights, lefts), isState) ? pairs : null;
    }
    if (!(left instanceof Map<?, ?> lefts && right instanceof Map<?, ?> rights)) return null;
    Map<Object, Object> own = new LinkedHashMap<>(lefts), others = new LinkedHashMap<>(rights);
    for (Object key : lefts.keySet()) if (others.containsKey(key)) pairs.add(new Pair(own.remove(key), others.remove(key), isState));
    return areMatched(new ArrayList<>(own.entrySet()), new ArrayList<>(others.entrySet()), isState) ? pairs : null;
  }

  private static List<Object> without(Set<?> items, Set<?> others) {
    List<Object> rest = new ArrayList<>(items);
    rest.removeAll(new HashSet<>(others));
    return rest;
  }

  /** Pairs each item with the nearest on the other side, in any order. */
  private boolean areMatched(List<Object> lefts, List<Object> rights, boolean isState) {
    if (lefts.size() != rights.size()) return false;
    for (Object item : lefts) {
      Comparison best = null;
      int place = 0;
      for (int at = 0; at < rights.size() && (best == null || best.gap() > 0); at++) {
        Comparison inner = new Comparison(isApproximate, this);
        if (!inner.areAllAlike(List.of(new Pair(item, rights.get(at), isState))) || (best != null && inner.gap() >= best.gap())) continue;
        best = inner;
        place = at;
      }
      if (best == null) return false;
      rights.remove(place);
      adopt(best);
    }
    return true;
  }

  private List<Pair> pairsOfObjects(Object left, Object right) {
    boolean isOwn = Parts.hasOwnEquals(left) || Parts.hasOwnEquals(right);
    if (isOwn ? (Parts.hasOwnEquals(left) ? left.equals(right) : right.equals(left)) : left == right) return List.of();
    if ((isOwn && !isApproximate) || left.getClass() != right.getClass()) return null;
    Parts a = new Parts(left), b = new Parts(right);
    if (!a.stored.keySet().equals(b.stored.keySet())) return null;
    if ((a.isPartial || b.isPartial) && unread == null) unread = "the state of `" + a.name + "`";
    List<Pair> pairs = new ArrayList<>();
    a.stored.forEach((name, part) -> pairs.add(new Pair(part, b.stored.get(name), true)));
    if (!isOwn) return pairs;
    // Its class tells them apart, so only a gap in their numbers, or in what is unread, can be to blame.
    Comparison inner = new Comparison(true, this);
    if (!inner.areAllAlike(pairs)) return null;
    adopt(inner);
    // A number's state is the nearest double, which may be the same for two that differ by rounding.
    return unread != null || left instanceof Number || inner.numbers.stream().anyMatch(it -> !areEqual((Number) it.left(), (Number) it.right())) ? List.of() : null;
  }
}
