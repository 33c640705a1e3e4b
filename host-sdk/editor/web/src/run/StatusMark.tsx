import { CircleCheck, CircleMinus, CirclePause, CircleX, LoaderCircle } from "lucide-react";
import type { Progress } from "./progress";

const ICONS = {
  running: LoaderCircle,
  success: CircleCheck,
  error: CircleX,
  skipped: CircleMinus,
  waiting: CirclePause,
};

export function StatusMark({ status }: { status: Progress["status"] }) {
  const Icon = ICONS[status];
  return <Icon size={16} className={`status-mark is-${status}`} role="img" aria-label={status} />;
}
