import { useState } from "react";
import { valueAt } from "../api/json";
import { useDraft } from "../state/draft";
import { Section } from "../ui/Section";
import { Setting, type SettingProps } from "./Setting";

export type Listed = SettingProps & { isBasic?: boolean };

/** The settings that matter or were set, then the rest folded away. None moves while it is edited. */
export function Settings({ settings, more }: { settings: Listed[]; more: string }) {
  const [atFirst] = useState(() => useDraft.getState().pipeline);
  const isUp = (s: Listed) => s.isBasic || s.required || valueAt(atFirst, s.path) !== undefined;
  const show = (setting: Listed) => <Setting key={setting.path.join("/")} {...setting} />;
  const rest = settings.filter((setting) => !isUp(setting));
  return (
    <>
      {settings.filter(isUp).map(show)}
      {rest.length > 0 && <Section title={more}>{rest.map(show)}</Section>}
    </>
  );
}
