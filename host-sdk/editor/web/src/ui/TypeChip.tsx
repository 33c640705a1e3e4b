/** The colour family of a type's name. Ports, wires and chips share it. */
export function toneOf(type: string): string {
  if (type.startsWith("[]") || type === "array") return "list";
  if (type === "string" || type.startsWith('"')) return "text";
  if (type === "int" || type === "float") return "number";
  if (type === "object" || type === "map") return "object";
  return type === "bool" ? "bool" : "any";
}

export function TypeChip({ type }: { type: string }) {
  if (!type) return null;
  return (
    <span className={`type-chip tone-${toneOf(type)}`} title={type}>
      {type.replaceAll('"', "")}
    </span>
  );
}
