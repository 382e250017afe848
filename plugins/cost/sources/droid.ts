// Factory's Droid. It keeps one sum a session.
import {
  amount,
  below,
  type FileReader,
  foldersIn,
  nameAbove,
  object,
  readJson,
  type Source,
  text,
  timeOf,
} from "../source.ts";

const reader: FileReader = {
  read(log) {
    const settings = object(readJson(log.path)), usage = object(settings.tokenUsage);
    const session = nameAbove(log.path, 0), folder = nameAbove(log.path, 1);
    log.add({
      key: session,
      session,
      project: folder === "sessions" ? "" : folder,
      time: timeOf(settings.providerLockTimestamp),
      model: text(settings.model).replace(/^custom:/, ""),
      input: amount(usage.inputTokens),
      output: amount(usage.outputTokens) + amount(usage.thinkingTokens),
      cacheRead: amount(usage.cacheReadTokens),
      cacheWrite: amount(usage.cacheCreationTokens),
      isSum: true,
    });
  },
};

export const droid: Source = {
  name: "droid",
  unchecked: true,
  roots: (place) =>
    foldersIn(place, "DROID_SESSIONS_DIR") ??
      below(foldersIn(place, "FACTORY_DIR") ?? [`${place.home}/.factory`], "sessions"),
  readerFor: (path) => path.endsWith(".settings.json") ? reader : undefined,
};
