/** The path relative to `folder` if it is inside that folder, and unchanged otherwise. */
export const relativeIfInside = (folder: string, path: string): string =>
  path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
