/** What one check found. A warning costs a feature; a fault stops Stillroom from doing its job. */
export interface Finding {
  status: "ok" | "warning" | "fault";
  message: string;
  fix?: string;
}

export const ok = (message: string): Finding => ({ status: "ok", message });
export const warning = (message: string, fix: string): Finding => ({ status: "warning", message, fix });
export const fault = (message: string, fix: string): Finding => ({ status: "fault", message, fix });
