import { create } from "zustand";

export interface Notice {
  title: string;
  detail?: string;
  actions?: { label: string; act: () => void }[];
}

/** The one message that floats over the page. */
export const useNotice = create<{ notice?: Notice }>(() => ({}));

export const notify = (notice?: Notice) => useNotice.setState({ notice });

export const reasonOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** For `.catch`: shows why something failed. */
export const complain = (title: string) => (error: unknown) =>
  notify({ title, detail: reasonOf(error) });
