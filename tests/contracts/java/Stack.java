import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

public final class Stack {
  private final List<Integer> items = new ArrayList<>();
  private final boolean isFaulty;

  public Stack(boolean isFaulty) {
    this.isFaulty = isFaulty;
  }

  public void push(int item) {
    items.add(item);
  }

  public int pop() {
    if (items.isEmpty()) throw new IllegalStateException("empty");
    return items.remove(isFaulty && items.size() == 3 ? 0 : items.size() - 1);
  }

  public static List<Integer> ordered(List<Integer> items, Comparator<Integer> order) {
    return items.stream().sorted(order).toList();
  }

  public static int twice(java.util.function.IntUnaryOperator step, int start) {
    return step.applyAsInt(step.applyAsInt(start));
  }

  public static void clear(int[] items) {
    items[0] = 0;
  }
}
