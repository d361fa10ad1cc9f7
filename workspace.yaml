load_from:
  - python_module:
      module_name: synth_pipeline.example.definitions
      location_name: example
