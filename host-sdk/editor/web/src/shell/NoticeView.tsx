import { CircleAlert, X } from "lucide-react";
import { notify, useNotice } from "../state/notice";
import { IconButton } from "../ui/IconButton";

export function NoticeView() {
  const { notice } = useNotice();
  if (!notice) return null;
  return (
    <div className="notice" role="alert">
      <CircleAlert size={18} className="fault-mark" />
      <div>
        <strong>{notice.title}</strong>
        <p>{notice.detail}</p>
      </div>
      {notice.actions?.map(({ label, act }) => (
        <button
          key={label}
          className="button"
          onClick={() => {
            notify();
            act();
          }}
        >
          {label}
        </button>
      ))}
      <IconButton icon={X} label="Dismiss" onClick={() => notify()} />
    </div>
  );
}
