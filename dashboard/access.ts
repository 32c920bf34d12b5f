import { createStore } from "./store.js";

export interface Access {
  token?: string;
  /** The service wants a token, and the page has none that it takes. */
  isLocked?: boolean;
  /** The service refused the token that the page had. */
  wasRefused?: boolean;
}

const TOKEN_KEY = "stillroom.token";
/** When someone last signed out. Each tab has its own copy, of the last sign-out that it has followed. */
const SIGNED_OUT_KEY = "stillroom.signed-out";
const STORAGES = [sessionStorage, localStorage];

export const access = createStore<Access>({
  token: sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY) ?? undefined,
});

/** Uses a token from now on, for as long as that storage lasts. */
export function signIn(token: string, storage: Storage): void {
  for (const place of STORAGES) place.removeItem(TOKEN_KEY);
  storage.setItem(TOKEN_KEY, token);
  access.set({ token });
}

/** Signs out every tab of this browser. */
export function signOut(): void {
  localStorage.removeItem(TOKEN_KEY);
  localStorage.setItem(SIGNED_OUT_KEY, String(Date.now()));
  followSignOut();
}

/** Stops using and keeping a token that the service refused. */
export function dropToken(token: string, isLocked: boolean): void {
  for (const place of STORAGES) if (place.getItem(TOKEN_KEY) === token) place.removeItem(TOKEN_KEY);
  if (access.get().token === token) access.set({ isLocked, wasRefused: true });
}

function followSignOut(): void {
  const latest = localStorage.getItem(SIGNED_OUT_KEY);
  if (latest === null || latest === sessionStorage.getItem(SIGNED_OUT_KEY)) return;
  sessionStorage.setItem(SIGNED_OUT_KEY, latest);
  sessionStorage.removeItem(TOKEN_KEY);
  // One that is kept on the device now was given after that sign-out.
  const token = localStorage.getItem(TOKEN_KEY) ?? undefined;
  if (token !== access.get().token) access.set({ token });
}

// A tab that was closed or asleep hears no event, and catches up when it is shown again.
followSignOut();
addEventListener("storage", followSignOut);
addEventListener("pageshow", followSignOut);
