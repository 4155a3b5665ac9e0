      - name: Fetch twincheck, which the tests take from beside this repository
        env:
          FOLDER: <FOLDER>
          URL: <URL>
          COMMIT: <COMMIT>
        run: |
          git clone --no-checkout "${URL:?set it to a repository of twincheck}" "$FOLDER"
          git -C "$FOLDER" checkout --detach "$COMMIT"
