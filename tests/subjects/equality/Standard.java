import java.time.Period;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;

/** Values of the JDK's types. `make(seed, 0)` is one; any other `change` alters one thing in it. */
class Standard {
  static final class Holder {
    private final Object held;
    private final ReentrantLock lock = new ReentrantLock();

    Holder(Object held) {
      this.held = held;
    }
  }

  /** Six numbers, of which a change alters one. */
  static List<Integer> numbers(int seed, int change) {
    List<Integer> numbers = new ArrayList<>();
    for (int at = 0; at < 6; at++) numbers.add(seed % 30 + 30 * at + (change > 0 && at == change % 6 ? 200 : 0));
    return numbers;
  }

  static Object tree_map(int seed, int change) {
    Map<String, List<Integer>> made = new TreeMap<>(Comparator.reverseOrder());
    for (int it : numbers(seed, change)) made.put("w" + it, List.of(it));
    return made;
  }

  static Object deque(int seed, int change) {
    return new Holder(new ArrayDeque<>(numbers(seed, change)));
  }

  static Object priority_queue(int seed, int change) {
    return new PriorityQueue<>(numbers(seed, change));
  }

  static Object set_of_objects(int seed, int change) {
    return new HashSet<>(numbers(seed, change).stream().map(Holder::new).toList());
  }

  static Object keyed_by_objects(int seed, int change) {
    Map<Holder, Integer> made = new LinkedHashMap<>();
    for (int it : numbers(seed, change)) made.put(new Holder(it), 1);
    return new Holder(made);
  }

  static Object bit_set(int seed, int change) {
    BitSet made = new BitSet();
    numbers(seed, change).forEach(made::set);
    return made;
  }

  static Object identifier(int seed, int change) {
    return new UUID(seed, Long.MAX_VALUE - change);
  }

  static Object random(int seed, int change) {
    Random made = new Random(seed);
    made.ints(change).sum();
    return made;
  }

  static Object builder(int seed, int change) {
    return new Holder(List.of(new StringBuilder().append(seed).append(change % 2), new AtomicLong(change / 2)));
  }

  static Object period(int seed, int change) {
    return Period.of(seed, change % 2, change / 2);
  }

  static Object closure(int seed, int change) {
    IntSupplier first = () -> seed + change / 2, second = () -> seed - change / 2;
    return new Holder(change % 2 == 0 ? first : second);
  }

  static Object lazy_holder(int seed, int change) {
    return new Holder(numbers(seed, change).iterator());
  }
}
