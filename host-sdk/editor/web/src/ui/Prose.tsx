/** Text in which `backticks` mark code. */
export const Prose = ({ text }: { text: string }) =>
  text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));
