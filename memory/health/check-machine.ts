import { describeFullDisk, findFullDisk } from "../../notes/disk.js";
import { messageOf } from "../../notes/errors.js";
import { loadSettings } from "../../notes/settings/load.js";
import type { Check } from "./problem.js";

/** A service keeps the settings that it last read, whereas each job and command reads them afresh. */
export const checkSettings: Check = ({ indexes }) => {
  try {
    loadSettings(indexes.settings.env);
    return [];
  } catch (error) {
    const message = `No job can run until a setting is corrected. ${messageOf(error)}`;
    return [{ code: "invalid_settings", severity: "fault", message }];
  }
};

export const checkDisks: Check = ({ indexes }) => {
  const folder = findFullDisk(indexes.settings.paths);
  return folder ? [{ code: "disk_full", severity: "fault", message: describeFullDisk(folder) }] : [];
};
