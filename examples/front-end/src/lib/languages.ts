import { query } from "./masthead";
import { Languages } from "./queries";

/** The path of each language's front page. The first language has no prefix. */
export async function frontPages(): Promise<{ language: string; path: string }[]> {
  const { languages } = await query(Languages, {});
  return languages.map((language, n) => ({ language, path: n ? `/${language}/` : "/" }));
}

export async function frontPage(language: string): Promise<string> {
  return (await frontPages()).find((each) => each.language === language)?.path ?? "/";
}

export function longDate(time: string, language: string): string {
  return new Date(time).toLocaleDateString(language, { dateStyle: "long" });
}
