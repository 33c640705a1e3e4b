import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = { icon: LucideIcon; label: string } & ComponentProps<"button">;

export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <button type="button" className="icon-button" title={label} aria-label={label} {...rest}>
      <Icon size={15} />
    </button>
  );
}
