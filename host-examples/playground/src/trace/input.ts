// Turns what was chosen or dropped into the files to read, as the command does with its arguments.

export interface Source {
  /** From the folder that was chosen, whose own name comes first. */
  path: string;
  file: File;
}

export interface Input {
  /** The files and folders that were chosen. */
  names: string[];
  sources: Source[];
  warnings: string[];
}

/** One dropped thing. A browser has an entry for a folder, and may have none for a file. */
export type Dropped = File | FileSystemDirectoryEntry;

const isLog = (name: string): boolean => /\.jsonl?(\.gz)?$/.test(name);

const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;

const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile;

/** `.` sorts before `/`, so a session's file comes just before the folder of its sub-agents. */
const byPath = (one: Source, other: Source): number => (one.path < other.path ? -1 : 1);

/** A file that is chosen by itself is read whatever its name. */
export function fromFiles(files: File[]): Input {
  const sources = files.map((file) => ({ path: file.name, file }));
  return { names: sources.map(({ path }) => path), sources, warnings: [] };
}

/** `files` is all that the browser's folder picker found, at any depth. */
export function fromFolder(files: File[]): Input {
  const name = files[0]?.webkitRelativePath.split('/')[0] ?? 'An empty folder';
  const logs = files.filter((file) => isLog(file.name));
  const sources = logs.map((file) => ({ path: file.webkitRelativePath, file })).sort(byPath);
  return { names: [name], sources, warnings: sources.length ? [] : [noLogIn(name)] };
}

/** It has to be called while the event is being handled. After that, the browser shows no items. */
export function droppedItems(transfer: DataTransfer): Dropped[] {
  return [...transfer.items].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    return entry && isFolder(entry) ? entry : (item.getAsFile() ?? []);
  });
}

export async function fromDrop(items: Dropped[]): Promise<Input> {
  const warnings: string[] = [];
  const sources: Source[][] = [];
  for (const item of items) {
    const found =
      item instanceof File ? [{ path: item.name, file: item }] : await logsIn(item, warnings);
    if (!found.length) warnings.push(noLogIn(item.name));
    sources.push(found.sort(byPath));
  }
  return { names: items.map(({ name }) => name), sources: sources.flat(), warnings };
}

const noLogIn = (name: string): string => `${name} holds no .jsonl or .json file.`;

async function logsIn(entry: FileSystemEntry, warnings: string[]): Promise<Source[]> {
  const path = entry.fullPath.replace(/^\//, '');
  try {
    if (isFolder(entry)) {
      const entries = await entriesOf(entry);
      return (await Promise.all(entries.map((inner) => logsIn(inner, warnings)))).flat();
    }
    if (isFile(entry) && isLog(entry.name)) {
      const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
      return [{ path, file }];
    }
  } catch {
    warnings.push(`${path} cannot be read.`);
  }
  return [];
}

/** Chromium lists a folder 100 entries at a time. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const batches: FileSystemEntry[][] = [];
  do {
    batches.push(await new Promise((resolve, reject) => reader.readEntries(resolve, reject)));
  } while (batches.at(-1)?.length);
  return batches.flat();
}
