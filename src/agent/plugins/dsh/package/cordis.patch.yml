- insert:
    - id: spanwheel-recorder
      name: spanwheel-dsh-recorder
