import { useState } from "react";

/**
 * What a box shows. What was typed stays, even if the file holds it in other words or cannot hold
 * it yet, until the file's value changes for another reason, such as Undo.
 */
export function useTyping(read: () => string) {
  const [typing, setTyping] = useState<{ typed: string; stored: string }>();
  const stored = read();
  return {
    text: typing?.stored === stored ? typing.typed : stored,
    /** Call it after the edit. */
    keep: (typed: string) => setTyping({ typed, stored: read() }),
  };
}
