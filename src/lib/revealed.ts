/** A model reads characters that a screen does not show, and whoever approves a text must see all of it. */
export const revealed = (text: string): string =>
  text.replace(
    /(?![\t\r\n])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu,
    (hidden) => `⟨U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );
