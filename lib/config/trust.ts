// What the user has decided about each project. It is kept outside the project, which could otherwise vouch for itself.
import { JigError } from "../../plugins/_kit/error.ts";
import { listFolder, stat } from "../../plugins/_kit/file.ts";
import { resolve } from "../../plugins/_kit/path.ts";
import { openStore, type Store } from "../../plugins/_kit/store.ts";
import { sha256 } from "../../plugins/_kit/text.ts";
import type { Place } from "./folders.ts";

/** Hashing happens at every start in a trusted project, so there is a bound on it. */
const MAX_FILES = 2000;
const MAX_BYTES = 64 * 1024 * 1024;

export interface ProjectRecord {
  /** A hash for each thing that the user trusted, by its name. */
  trusted?: Record<string, string>;
  /** The rules that "always" answers added. */
  allow?: string[];
}

export interface Trust {
  trusted: boolean;
  /** What differs from what the user trusted, if that is why the trust has lapsed. */
  changed: string[];
}

export function projectStore({ folders }: Place): Store<{ projects: Record<string, ProjectRecord> }> {
  return openStore(`${folders.data}/projects.json`, 1, () => ({ projects: {} }));
}

export function updateProject(place: Place, change: (record: ProjectRecord) => void): Promise<void> {
  return projectStore(place).update(({ projects }) => change(projects[place.project] ??= {}));
}

/** Hashes all in the project that runs or loosens. */
export async function fingerprint({ project, folders }: Place): Promise<Record<string, string>> {
  const hashes: Record<string, string> = {};
  let files = 0, bytes = 0;
  const pending = [".jig", ".jcli"].filter((name) => resolve(project, name) !== folders.config);
  for (const name of pending) {
    const path = resolve(project, name);
    const info = stat(path);
    if (++files > MAX_FILES || (bytes += info?.size ?? 0) > MAX_BYTES) {
      throw new JigError("config", `Trust covers at most ${MAX_FILES} files and 64 MiB, and ${path} is beyond that.`);
    }
    if (info?.isDirectory) pending.push(...listFolder(path).map((entry) => `${name}/${entry.name}`));
    else if (info?.isFile) hashes[name] = await sha256(Deno.readFileSync(path));
  }
  return hashes;
}

export async function checkTrust(place: Place, record: ProjectRecord | undefined): Promise<Trust> {
  const before = record?.trusted;
  if (!before) return { trusted: false, changed: [] };
  const now = await fingerprint(place);
  const changed = Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
  return { trusted: changed.length === 0, changed };
}

/** Tells the user what an untrusted project was not allowed to do, and how to change that. */
export function skippedNotice({ changed }: Trust, skipped: string): string {
  const why = changed.length
    ? `${changed.join(", ")} changed since you trusted this project`
    : "this project is not trusted";
  return `Skipped ${skipped}: ${why}. Review it, then run \`jig trust\`.`;
}
