package mumt;

import java.lang.reflect.Executable;
import java.util.List;

/**
 * What follows the colon in `Span.java:Span.union`. `home` is the class before the colon, `owner` the one that has the
 * member, and `isQualified` says that the symbol names it.
 */
record Symbol(Class<?> home, Class<?> owner, String name, boolean isQualified) {
  private static final String CONSTRUCTOR = "new";

  static Symbol find(Class<?> home, String text) throws ClassNotFoundException {
    Class<?> owner = home;
    int start = 0;
    for (int dot; (dot = text.indexOf('.', start)) >= 0; start = dot + 1) owner = classNamed(text.substring(start, dot), owner);
    String name = text.substring(start);
    if (!name.equals("*") && !name.equals(CONSTRUCTOR) && Members.named(owner, name).isEmpty()) {
      try {
        return new Symbol(home, classNamed(name, owner), CONSTRUCTOR, true);
      } catch (ClassNotFoundException error) {
        // It is reported as a missing method, with the names that exist.
      }
    }
    return new Symbol(home, owner, name, start > 0);
  }

  /** The class itself, one inside it, or one beside it: a source file may declare several. */
  private static Class<?> classNamed(String name, Class<?> from) throws ClassNotFoundException {
    if (name.equals(from.getSimpleName())) return from;
    try {
      return Classes.named(from.getName() + "$" + name);
    } catch (ClassNotFoundException error) {
      return Classes.named(from.getPackageName().isEmpty() ? name : from.getPackageName() + "." + name);
    }
  }

  boolean isClass() {
    return name.equals(CONSTRUCTOR);
  }

  /** The constructors or methods of this name; at least one. */
  List<? extends Executable> code() throws LoadError {
    List<? extends Executable> found = isClass() ? Members.constructors(owner) : Members.named(owner, name);
    if (!found.isEmpty()) return found;
    if (isClass()) throw new LoadError("`" + owner.getName() + "` has no constructor that can be called", "help", "name a static method that makes one");
    LoadError error = new LoadError("`" + owner.getName() + "` has no method `" + name + "`", "wanted", name);
    error.reply.put("known", Members.names(owner));
    throw error;
  }
}
