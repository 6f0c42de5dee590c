// Messages quote the user's code, and runs print what they like. These keep such text from acting.

/** A notification would make a link of "[text](address)". */
export function forNotification(text: string): string {
  return text.replaceAll("](", "] (");
}

/** A terminal would obey escape sequences, which can make links. */
export function forTerminal(text: string): string {
  return text.replace(/(?![\t\n])\p{Cc}/gu, " ").replaceAll("\n", "\r\n");
}
