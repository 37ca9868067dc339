import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The class of shapes.py. */
public final class Pile implements Iterable<Integer> {
  private final List<Integer> items;

  public Pile(List<Integer> items) { this.items = new ArrayList<>(items); }
  public static void drain(Pile pile) { pile.items.clear(); }
  public void push(int item) { items.add(item); }
  public int pop() { return items.remove(items.size() - 1); }
  public int size() { return items.size(); }
  @Override public Iterator<Integer> iterator() { return items.iterator(); }

  public void take(Pile other) {
    items.addAll(other.items);
    other.items.clear();
  }
}
