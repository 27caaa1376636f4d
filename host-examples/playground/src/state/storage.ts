// The browser's storage, which it may have switched off or filled.

const PREFIX = 'toolgate.';

/** Local storage is shared by all tabs. Session storage is one tab's, and lasts through a reload. */
type Area = 'localStorage' | 'sessionStorage';

export function recall(name: string, area: Area = 'localStorage'): string | undefined {
  try {
    return window[area].getItem(PREFIX + name) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Says whether the value was kept. */
export function store(name: string, value: string, area: Area = 'localStorage'): boolean {
  try {
    window[area].setItem(PREFIX + name, value);
    return true;
  } catch {
    return false;
  }
}

/** The names in local storage that begin with `start`. */
export function namesFrom(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/** Takes a name that `namesFrom` gave, so the storage is known to be there. */
export function forget(name: string): void {
  localStorage.removeItem(PREFIX + name);
}

/** Hears when another tab writes `name`. */
export function onStored(name: string, listener: () => void): void {
  addEventListener('storage', ({ key }) => key === PREFIX + name && listener());
}
