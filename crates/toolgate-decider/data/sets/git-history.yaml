description: Denies rewriting what others have, and asks before local work is thrown away.

deny:
  - match:
      - run(git push --force)
      - run(git push --force-with-lease)
      - run(git push --mirror)
      - run(git push +*)
      - run(git send-pack --force)
      - run(git send-pack --mirror)
      - run(git send-pack +*)
      - run(gh repo sync --force)
      # Settings that make a later, plain push a forced one.
      - run(git config remote.*.push +*)
      - run(git config remote.*.mirror true)
      - run(git remote add --mirror)
    reason: A forced push can destroy other people's work. Push a new commit or a new branch instead.

ask:
  - match: [run(git push --delete), run(git push --prune), "run(git push :*)"]
    reason: This deletes a branch or tag on the remote.

  - match:
      - run(git reset --hard)
      - run(git reset --merge)
      - run(git clean --force)
      - run(git checkout --force)
      - run(git checkout --)
      - run(git checkout ?* ?*)
      - run(git checkout *.[a-z]*)
      - run(git checkout .)
      - run(git checkout --patch)
      - run(git checkout --ours)
      - run(git checkout --theirs)
      - run(git switch --discard-changes)
      - run(git switch --force)
      - run(git restore --worktree)
      - run(git rm --force)
      - run(git checkout-index --force)
      - run(git read-tree --reset)
      - run(git worktree remove --force)
      - run(git submodule deinit --force)
      - run(git submodule update --force)
      - run(git stash drop)
      - run(git stash clear)
    reason: This throws away changes that are not committed.

  - match: run(git restore)
    unless: [run(git restore --staged *)]
    reason: This throws away changes that are not committed.

  - match:
      - run(git branch -D)
      - run(git branch --force)
      - run(git branch -M)
      - run(git branch -C)
      - run(git checkout -B)
      - run(git switch --force-create)
      - run(git tag --force)
      - run(git tag --delete)
      - run(git update-ref)
      - run(git filter-branch)
      - run(git filter-repo)
      - run(git reflog expire)
      - run(git reflog delete)
      - run(git gc --prune)
      - run(git prune)
    reason: This can leave commits with no way back to them.

  - match: write(.git)
    reason: This changes the repository behind git's back.

  - match: run(git config alias.* ?*)
    reason: An alias can hide any of these commands from the gate.
