description: Denies wrecking the machine, and asks before anything is deleted in bulk or for good.

deny:
  - match:
      - run(mkfs*)
      - run(mke2fs)
      - run(mkswap)
      - run(wipefs)
      - run(blkdiscard)
      - run(diskutil erase*)
      - run(rm --no-preserve-root)
      - "write(/dev/{sd*,hd*,vd*,xvd*,nvme*,mmcblk*,disk*,mapper})"
      - "write(/{bin,sbin,boot,lib,lib64,usr/bin,usr/sbin,System})"
    reason: This would wreck the machine.

  - match: [run(shutdown), run(reboot), run(halt), run(poweroff), "run(systemctl {poweroff,reboot,halt})"]
    reason: The machine stays up.

ask:
  - match: [run(rm -r), run(find -delete), run(shred), run(rsync --delete*), run(git clean --force), run(crontab -r)]
    unless: ["run(rm -{r,rf,fr} {node_modules,target,dist,build,__pycache__,.pytest_cache})"]
    reason: What this deletes cannot be brought back.

  - match: [run(chmod -R), run(chown -R), run(fdisk), run(sfdisk), run(parted), run(killall), run(pkill)]
    reason: This changes a great deal at once.

  - match:
      - "run({terraform,tofu,terragrunt} {destroy,force-unlock})"
      - "run({terraform,tofu,terragrunt} apply -destroy)"
      - "run({terraform,tofu,terragrunt} apply -auto-approve)"
      - "run({terraform,tofu,terragrunt} state rm)"
      - run(pulumi destroy)
      - "run(kubectl {delete,drain})"
      - run(helm uninstall)
      - "run(docker {system,volume,image,container} prune)"
      - run(docker volume rm)
      - run(docker compose down --volumes)
      - "run(aws s3 {rm,rb})"
      - "run(aws * {delete,terminate}-*)"
      - "run({gcloud,az} * delete)"
      - "run(gh {repo,release} delete)"
      - run(npm unpublish)
    reason: This deletes something that others may depend on.

  - match:
      - run(dropdb)
      - "run(redis-cli [Ff][Ll][Uu][Ss][Hh]*)"
      - "run({psql,mysql,sqlite3} *{DROP,TRUNCATE,drop,truncate}?{TABLE,DATABASE,SCHEMA,table,database,schema}*)"
    reason: This deletes data from a database.
