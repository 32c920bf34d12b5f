import { useLayoutEffect } from "preact/hooks";

let unsaved = 0;

/** While `isUnsaved`, the person is asked before they leave the view or the page. */
export function useDraft(isUnsaved: boolean): void {
  useLayoutEffect(() => {
    if (!isUnsaved) return;
    unsaved += 1;
    return () => {
      unsaved -= 1;
    };
  }, [isUnsaved]);
}

export const hasDraft = (): boolean => unsaved > 0;

export const confirmDiscard = (): boolean => confirm("Discard your unsaved correction?");

export const mayLeave = (): boolean => !hasDraft() || confirmDiscard();

addEventListener("beforeunload", (event) => {
  if (hasDraft()) event.preventDefault();
});
