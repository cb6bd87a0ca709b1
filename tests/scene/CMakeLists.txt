droves_add_tests(scene_tests droves_load)
add_test(NAME schema_follows_table COMMAND update_schema --check ${PROJECT_SOURCE_DIR}/configs/droves.schema.json)
