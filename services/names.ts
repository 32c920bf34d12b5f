export const SERVER_NAMES = ["metadata", "fulltext", "semantic", "memory"] as const;
export const SERVICE_NAMES = [...SERVER_NAMES, "scheduler"] as const;

export type ServiceName = (typeof SERVICE_NAMES)[number];
