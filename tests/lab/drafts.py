from gridlab.lab.editor.stash import read_stashed, stash_files


def stashed_drafts():
    return list(filter(None, map(read_stashed, stash_files())))
