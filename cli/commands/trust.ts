import { checkTrust, fingerprint, projectStore, updateProject } from "../../lib/config/trust.ts";
import { loadWorkspace } from "../../lib/config/workspace.ts";
import { visible } from "../../plugins/_kit/controls.ts";
import type { CoreHandler } from "../cli.ts";

interface Status {
  project: string;
  trusted: boolean;
  /** What the trust covers. */
  covers: string[];
  /** The allow rules that it lets take effect. */
  allows: string[];
}

export const handlers: Record<string, CoreHandler> = {
  trust: {
    async run({ show, revoke }: { show: boolean; revoke: boolean }, cli): Promise<Status> {
      const { place } = cli;
      const { project } = place;
      if (revoke) {
        await updateProject(place, (record) => delete record.trusted);
        return { project, trusted: false, covers: [], allows: [] };
      }
      const hashes = await fingerprint(place);
      // Loading it as if trusted refuses broken settings before they are vouched for.
      const { rules } = await loadWorkspace(place.cwd, place.env, { trusted: true, changed: [] });
      if (!show) await updateProject(place, (record) => record.trusted = hashes);
      const { trusted } = await checkTrust(place, projectStore(place).read().projects[project]);
      const allows = rules.allow.filter(({ base }) => base === project).map(({ text }) => text);
      return { project, trusted, covers: Object.keys(hashes).sort(), allows };
    },
    render({ project, trusted, covers, allows }: Status, { args }) {
      const list = (title: string, items: string[]): string[] =>
        items.length ? [title, ...items.map((item) => `  ${item}`)] : [];
      const lines = [
        `${project} is ${trusted ? "trusted" : "not trusted"}.`,
        ...list("Trust covers these, and lapses when one of them changes:", covers),
        ...list("They let the model do this without asking:", allows),
      ];
      if (!covers.length && !args.revoke) {
        lines.push("Nothing in it runs or loosens a rule yet. Trust lapses when something does.");
      }
      return visible(lines.join("\n"));
    },
  },
};
