type OnNotice = (message: string) => void;

/** Returns a callback that passes each distinct message to `onNotice` once. */
export function deduplicateNotices(onNotice?: OnNotice): OnNotice {
  const sentMessages = new Set<string>();
  return (message) => {
    if (!sentMessages.has(message)) onNotice?.(message);
    sentMessages.add(message);
  };
}
