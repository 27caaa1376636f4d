// Local storage, which a browser may have switched off or filled.

export function recall(name: string): string | undefined {
  try {
    return localStorage.getItem(`toolgate.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Says whether the value was kept. */
export function store(name: string, value: string): boolean {
  try {
    localStorage.setItem(`toolgate.${name}`, value);
    return true;
  } catch {
    return false;
  }
}
