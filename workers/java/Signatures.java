package mumt;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists what `mumt init` can draft of a class or a method, and why not the rest. */
final class Signatures {
  private final Symbol symbol;
  private final String container;
  private final Parameters parameters;
  private final List<Object> functions = new ArrayList<>();
  private final List<Object> skipped = new ArrayList<>();
  /** Each method or constructor, with the class that it is listed for: several may inherit one. */
  private final Set<List<Object>> listed = new HashSet<>();
  /** The classes whose objects some listed function takes. It grows while their helpers are listed. */
  private final List<Class<?>> needed = new ArrayList<>();
  private boolean isAddingHelpers;

  private Signatures(Symbol symbol, String container) {
    this.symbol = symbol;
    this.container = container;
    parameters = new Parameters(symbol.owner());
  }

  static Map<String, Object> of(Symbol symbol, String container) throws LoadError {
    Signatures all = new Signatures(symbol, container);
    // Asked first, so that other classes are judged knowing whether this one can be made.
    all.parameters.makers(symbol.owner());
    if (symbol.isClass() || symbol.name().equals("*")) all.addClass(symbol.owner());
    else all.addOverloads(symbol.code(), symbol.owner());
    all.isAddingHelpers = true;
    for (int at = 0; at < all.needed.size(); at++) all.addHelpers(all.needed.get(at));
    String file = Classes.sourceOf(symbol.home());
    return Map.of("functions", all.functions, "skipped", all.skipped, "file", file == null ? "" : file, "package", symbol.home().getPackageName());
  }

  /** A class with no fields is only a home for functions, and one instance serves them all. */
  private static boolean isStateless(Class<?> type) {
    boolean isPlain = Members.ancestry(type).stream().allMatch(it -> it.isInterface() || !Types.isJdk(it));
    return isPlain && Members.fields(type).isEmpty() && Members.constructors(type).stream().anyMatch(it -> it.getParameterCount() == 0);
  }

  private void addClass(Class<?> type) {
    if (Throwable.class.isAssignableFrom(type)) return;
    if (!isStateless(type)) addOverloads(Members.constructors(type).stream().filter(it -> Parameters.isOffered(it, type)).toList(), type);
    boolean isOpen = Modifier.isPublic(type.getModifiers()) && Members.hasPublicMethods(type);
    for (String name : Members.names(type)) {
      List<Method> methods = Members.named(type, name).stream()
          .filter(it -> Modifier.isPublic(it.getModifiers()) || (!isOpen && it.getDeclaringClass() == type && !Modifier.isPrivate(it.getModifiers())))
          .filter(it -> isWrittenFor(it, type))
          .toList();
      if (methods.isEmpty()) continue;
      if (name.equals("main")) skip(nameOf(methods.get(0), type), "it starts a program");
      else addOverloads(methods, type);
    }
    for (Class<?> inner : Members.nested(type)) if (Modifier.isPublic(inner.getModifiers())) addClass(inner);
  }

  /** Not what every enum has, nor what a class of the user's inherits from the JDK. */
  private static boolean isWrittenFor(Method method, Class<?> type) {
    boolean isOfEnums = type.isEnum() && List.of("values()", "valueOf(String)").contains(method.getName() + Overload.parameters(method));
    return !isOfEnums && (Types.isJdk(type) || !Types.isJdk(method.getDeclaringClass()) || !(type.isEnum() || type.isRecord() || method.isDefault()));
  }

  private static boolean isOfObject(Executable code) {
    return !Members.isStatic(code) && List.of("equals(Object)", "hashCode()", "toString()").contains(code.getName() + Overload.parameters(code));
  }

  /** The constructors, or the methods of one name. */
  private void addOverloads(List<? extends Executable> overloads, Class<?> owner) {
    boolean isStateless = isStateless(owner);
    List<Parameters.Described> all = new ArrayList<>();
    for (Executable it : overloads) {
      if (isStateless && isOfObject(it)) continue;
      Parameters.Described described = parameters.describe(it, owner);
      if (it instanceof Method && !Members.isStatic(it) && !isStateless && !parameters.addReceiver(described, owner)) {
        if (!isOfObject(it) && !Modifier.isAbstract(it.getModifiers())) skip(nameOf(it, owner), "no constructor or factory of `" + owner.getSimpleName() + "` takes values that can be drawn");
      } else {
        all.add(described);
      }
    }
    for (Parameters.Described it : all) {
      Parameters.Described twin = Parameters.chosenInPlaceOf(it, all);
      String name = nameOf(it.code, owner) + (all.size() > 1 ? Overload.parameters(it.code) : "");
      if (twin == it) add(it, owner);
      else skip(name, "the values that are drawn for it choose the overload for " + Overload.parameters(twin.code));
    }
  }

  private void addHelpers(Class<?> type) {
    for (Parameters.Described maker : parameters.makers(type)) add(maker, maker.owner);
    for (Parameters.Described setter : parameters.setters(type)) add(setter, type);
  }

  private void add(Parameters.Described described, Class<?> owner) {
    Executable code = described.code;
    if (!listed.add(List.of(code, owner))) return;
    Class<?> result = code instanceof Method method ? Types.raw(Types.resolve(method.getGenericReturnType(), owner)) : owner;
    Map<String, Object> function = new HashMap<>(Map.of("name", nameOf(code, owner), "params", described.params, "is_helper", isAddingHelpers));
    Class<?> made = parameters.madeBy(described);
    if (made != null || described.hasReceiver) function.put("class", Classes.shortName(made == null ? owner : made));
    function.put("role", made == null ? (described.hasReceiver ? "method" : "function") : code instanceof Method ? "factory" : "constructor");
    function.put("returns", Types.isJdk(result) || result.isArray() ? null : Classes.shortName(result));
    function.put("is_incidental", isOfObject(code) && !code.getName().equals(symbol.name()));
    function.put("changes_receiver", Parameters.isSetter(code, owner));
    function.put("container", containerOf(owner));
    function.put("file", Classes.sourceOf(code.getDeclaringClass()));
    // Its head, by which mumt finds its text.
    function.put("source", code.getDeclaringClass().getSimpleName() + "." + (code instanceof Method ? code.getName() : owner.getSimpleName()) + Overload.parameters(code));
    functions.add(function);
    for (Class<?> type : described.needs) if (described.unsupported == 0 && !needed.contains(type)) needed.add(type);
  }

  private void skip(String name, String reason) {
    skipped.add(List.of(name, reason));
  }

  private String nameOf(Executable code, Class<?> owner) {
    if (!(code instanceof Method)) return path(owner);
    boolean isFree = Members.isStatic(code) ? !owner.isAssignableFrom(((Method) code).getReturnType()) : isStateless(owner);
    return owner == symbol.home() && isFree ? code.getName() : path(owner) + "." + code.getName();
  }

  /** The class that a container names, or the outermost one. */
  private Class<?> top(Class<?> type) {
    return type == symbol.home() || type.getDeclaringClass() == null ? type : top(type.getDeclaringClass());
  }

  /** The symbol that names a class in its container. */
  private String path(Class<?> type) {
    return top(type) == type ? type.getSimpleName() : path(type.getDeclaringClass()) + "." + type.getSimpleName();
  }

  /** Null if the requested container has it. A source is preferred, since mumt then compiles and mutates it. */
  private String containerOf(Class<?> type) {
    Class<?> top = top(type);
    if (top == symbol.home()) return null;
    if (!container.endsWith(".java")) return top.getName();
    String source = Classes.sourceOf(top);
    if (source != null) return source;
    Path beside = Path.of(container).resolveSibling(top.getSimpleName() + ".java");
    return !top.getPackageName().equals(symbol.home().getPackageName()) ? top.getName() : Files.exists(beside) ? beside.toString() : null;
  }
}
