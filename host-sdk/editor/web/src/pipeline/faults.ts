import { type Path, readPointer, startsWith } from "../api/json";
import type { Fault } from "../api/types";

/** Those of `file` itself, at a path or below it. */
export const faultsWithin = (faults: readonly Fault[], file: string, path: Path) =>
  faults.filter((fault) => fault.file === file && startsWith(readPointer(fault.path), path));

/** The errors in `after` that `before` lacks. Lines shift, so they are told apart by their words. */
export const newErrors = (before: readonly Fault[], after: readonly Fault[]) =>
  after.filter(
    (fault) =>
      fault.severity === "error" &&
      !before.some((old) => old.path === fault.path && old.message === fault.message),
  );
