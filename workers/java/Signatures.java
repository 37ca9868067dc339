package mumt;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lists what `mumt init` can draft of a class or a method, and why not the rest. */
final class Signatures {
  private final Symbol symbol;
  private final Class<?> owner;
  private final String container;
  private final Parameters parameters;
  private final List<Object> functions = new ArrayList<>();
  private final List<Object> skipped = new ArrayList<>();
  private final Set<Executable> listed = new HashSet<>();
  /** The classes whose objects some listed function takes. It grows while their helpers are listed. */
  private final List<Class<?>> needed = new ArrayList<>();

  private Signatures(Symbol symbol, String container) {
    this.symbol = symbol;
    this.container = container;
    owner = symbol.owner();
    parameters = new Parameters(owner);
  }

  static Map<String, Object> of(Symbol symbol, String container) throws LoadError {
    Signatures all = new Signatures(symbol, container);
    // Asked first, so that other classes are judged knowing whether this one can be made.
    all.parameters.makers(symbol.owner());
    if (symbol.isClass() || symbol.name().equals("*")) all.addClass();
    else all.addMethods(symbol.code().stream().map(Method.class::cast).toList());
    for (int at = 0; at < all.needed.size(); at++) all.addHelpers(all.needed.get(at));
    return Map.of("functions", all.functions, "skipped", all.skipped);
  }

  /** A class with no fields is only a home for functions, and one instance serves them all. */
  private boolean isStateless() {
    boolean isPlain = Members.ancestry(owner).stream().allMatch(it -> it.isInterface() || !Types.isJdk(it));
    return isPlain && Members.fields(owner).isEmpty() && Members.constructors(owner).stream().anyMatch(it -> it.getParameterCount() == 0);
  }

  private void addClass() {
    if (!isStateless()) addConstructor();
    for (String name : Members.names(owner)) {
      List<Method> methods = Members.named(owner, name).stream()
          .filter(it -> Modifier.isPublic(it.getModifiers()) || (it.getDeclaringClass() == owner && !Modifier.isPrivate(it.getModifiers())))
          .toList();
      if (methods.isEmpty()) continue;
      if (name.equals("main")) skip(functionName(name), "it starts a program");
      else if (methods.stream().allMatch(Signatures::isOfObject)) skip(memberName(owner, name), "relations use it through `==`, `hash` or `str`");
      else addMethods(methods);
    }
    for (Field field : owner.getFields()) skip(memberName(owner, field.getName()), Members.isStatic(field) ? "it is a static field" : "it is a field, which relations read from the object");
    for (Class<?> inner : owner.getDeclaredClasses()) {
      if (Modifier.isPublic(inner.getModifiers()) && !inner.isEnum()) skip(path(inner), "it is another class; name it to draft it");
    }
  }

  private static boolean isOfObject(Method method) {
    return !Members.isStatic(method) && List.of("equals(Object)", "hashCode()", "toString()").contains(method.getName() + Overload.parameters(method));
  }

  private void addConstructor() {
    List<Parameters.Described> makers = parameters.makers(owner);
    Executable chosen = makers.isEmpty() || makers.get(0).code instanceof Method ? null : makers.get(0).code;
    if (chosen != null) add(makers.get(0), path(owner), Map.of("role", "constructor", "class", owner.getSimpleName()));
    for (Constructor<?> it : Members.constructors(owner)) {
      if (it.equals(chosen) || !Modifier.isPublic(it.getModifiers())) continue;
      skip(path(owner) + Overload.parameters(it), chosen == null ? "no domain stands for one of its parameters" : otherOverload(chosen));
    }
  }

  private static String otherOverload(Executable chosen) {
    return "the overload for " + Overload.parameters(chosen) + " is drafted; other domains choose this one";
  }

  /** The overloads of one name. */
  private void addMethods(List<Method> methods) {
    String name = methods.get(0).getName();
    boolean isStateless = isStateless();
    List<Method> free = methods.stream().filter(it -> isStateless || Members.isStatic(it)).toList();
    List<Method> bound = methods.stream().filter(it -> !free.contains(it)).toList();
    if (!free.isEmpty()) {
      Optional<Parameters.Described> factory = parameters.makers(owner).stream().filter(it -> free.contains(it.code)).findFirst();
      Parameters.Described best = factory.orElseGet(() -> parameters.best(free, owner));
      add(best, functionName(name), factory.isEmpty() ? Map.of() : Map.of("role", "factory", "class", owner.getSimpleName()));
      skipOthers(free, best.code, functionName(name));
    }
    if (bound.isEmpty()) return;
    if (parameters.makers(owner).isEmpty()) {
      skip(memberName(owner, name), "no constructor or factory of `" + owner.getSimpleName() + "` takes values that can be drawn");
      return;
    }
    Parameters.Described best = parameters.best(bound, owner);
    best.params.add(0, Map.of("name", "self", "type", Parameters.object(owner)));
    best.needs.add(owner);
    add(best, memberName(owner, name), Map.of("role", "method", "class", owner.getSimpleName()));
    skipOthers(bound, best.code, memberName(owner, name));
  }

  private void skipOthers(List<Method> overloads, Executable chosen, String name) {
    for (Method it : overloads) if (!it.equals(chosen)) skip(name + Overload.parameters(it), otherOverload(chosen));
  }

  private void addHelpers(Class<?> type) {
    for (Parameters.Described maker : parameters.makers(type)) {
      boolean isFactory = maker.code instanceof Method;
      Map<String, Object> keys = new HashMap<>(Map.of("role", isFactory ? "factory" : "constructor", "class", type.getSimpleName(), "is_helper", true));
      String elsewhere = containerOf(type);
      if (elsewhere != null) keys.put("container", elsewhere);
      if (!listed.contains(maker.code)) add(maker, isFactory ? memberName(type, maker.code.getName()) : path(type), keys);
      // A constructor with parameters gives enough variety.
      if (!isFactory && maker.code.getParameterCount() > 0) return;
    }
  }

  private void add(Parameters.Described described, String name, Map<String, Object> keys) {
    Map<String, Object> function = new LinkedHashMap<>(keys);
    function.put("name", name);
    function.put("params", described.params);
    functions.add(function);
    listed.add(described.code);
    for (Class<?> type : described.needs) if (described.unsupported == 0 && !needed.contains(type)) needed.add(type);
  }

  private void skip(String name, String reason) {
    skipped.add(List.of(name, reason));
  }

  private String functionName(String name) {
    return owner == symbol.home() ? name : memberName(owner, name);
  }

  private String memberName(Class<?> type, String name) {
    return path(type) + "." + name;
  }

  /** The class that a container names, or the outermost one. */
  private Class<?> top(Class<?> type) {
    return type == symbol.home() || type.getDeclaringClass() == null ? type : top(type.getDeclaringClass());
  }

  /** The symbol that names a class in its container. */
  private String path(Class<?> type) {
    Class<?> outer = type.getDeclaringClass();
    return top(type) == type || outer == symbol.home() ? type.getSimpleName() : memberName(outer, type.getSimpleName());
  }

  /** Null if the requested container has it. A source is preferred, since mumt then compiles and mutates it. */
  private String containerOf(Class<?> type) {
    Class<?> top = top(type);
    if (top == symbol.home()) return null;
    if (!container.endsWith(".java")) return top.getName();
    Path homeFolder = Path.of("root", symbol.home().getPackageName().split("\\."));
    Path fromHome = homeFolder.relativize(Path.of("root", top.getPackageName().split("\\."))).resolve(top.getSimpleName() + ".java");
    Path source = Path.of(container).resolveSibling(fromHome).normalize();
    if (Files.exists(source)) return source.toString();
    return top.getPackageName().equals(symbol.home().getPackageName()) ? null : top.getName();
  }
}
