/** Whether `path` is `folder` or is inside it. Both must be absolute and normalised, or both relative. */
export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');

/** The path relative to `folder` if it is inside that folder, and unchanged otherwise. */
export const relativeIfInside = (folder: string, path: string): string =>
  path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
