import { Engine } from "../../agent/agent.ts";
import type { Conversation } from "../../agent/conversation.ts";
import { startAgent, startChild } from "../../agent/create.ts";
import { findProfiles } from "../../agent/profile.ts";
import { loadWorkspace } from "../../config/workspace.ts";
import { extensionsOf } from "../extensions.ts";
import type { AgentService } from "../service_api.ts";
import type { Call } from "../services.ts";

export function agentService({ host, conversation: parent, console }: Call): AgentService {
  return {
    async start({ onEvent, ...setup }) {
      // Settings are read afresh, so that a front end can apply a change by starting again. Only a front end that the
      // user started may answer questions.
      const engine: Engine = parent ? await startChild(parent, setup) : await startAgent(
        await loadWorkspace(host.workspace),
        { ...setup, interactive: setup.interactive && console !== undefined },
        host.builtins,
        extensionsOf(host),
      );
      const owner: Pick<Conversation, "children"> = parent ?? host;
      owner.children.add(engine);
      const delivered = onEvent && (async () => {
        for await (const event of engine.subscribe()) await onEvent(event);
      })().catch(() => engine.close());
      return {
        sessionId: engine.sessionId,
        send: (command) => Promise.try(() => engine.send(command)),
        run: (prompt) => engine.run(prompt),
        state: () => engine.state(),
        history: () => Promise.resolve(engine.history),
        async close() {
          await engine.close();
          owner.children.delete(engine);
          await delivered;
        },
      };
    },

    async catalog() {
      const { profiles } = await findProfiles(host.workspace);
      const slash = host.plugins.flatMap(({ manifest }) => manifest.slash ?? []);
      const brief = ({ name, description }: { name: string; description: string }) => ({ name, description });
      const commands = [...host.builtins.core ?? [], ...host.commands].filter(({ hidden }) => !hidden).map(brief);
      const plugins = host.plugins.map(({ manifest, folder }) => ({ name: manifest.name, builtin: !folder }));
      return { agents: profiles.map(brief), slash, commands, plugins };
    },
  };
}
